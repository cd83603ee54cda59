package mrlab;

import java.io.File;
import java.lang.reflect.Proxy;
import java.net.URLClassLoader;
import java.util.*;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs one task with classes of its own. Fields that are not transient go to Python. */
class TaskRecord {
    static volatile TaskRecord current;

    final Calls calls = new Calls(); // of the mapper or the reducer
    final Column.Ints partitions = new Column.Ints(); // of each pair that the mapper emitted
    final Column.Ints spills = new Column.Ints(); // how many pairs each one held
    final List<Calls> combines = new ArrayList<>();
    final List<Object> counters = new ArrayList<>();
    final Variables variables = new Variables();
    Things statics; // at its end

    final transient JobRecord job;
    transient JobConf conf;
    transient volatile Calls combining;
    transient Catalogue.Reader keys;
    transient Catalogue.Reader values;

    TaskRecord(JobRecord job) {
        this.job = job;
        job.tasks.add(this);
    }

    /** Returns settings that say where the reducers find this task's output. */
    JobConf run(Task task, File local) throws Exception {
        Driver driver = Driver.current;
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        conf = new JobConf(job.conf);
        JobRecord.change(conf, task.isMapTask() ? job.setup.mapTasks : job.setup.reduceTasks);
        JobConf outputConf = new JobConf(false);
        String folder = new File(local, task.getTaskID().toString()).getPath();
        conf.set(MRConfig.LOCAL_DIR, folder);
        outputConf.set(MRConfig.LOCAL_DIR, folder);
        FileSystem.clearStatistics();
        try (URLClassLoader own = driver.newLoader()) {
            conf.setClassLoader(driver.sharedStatics ? driver.loader : own);
            Thread.currentThread().setContextClassLoader(conf.getClassLoader());
            Fields.set(task, "user", conf.getUser());
            task.localizeConfiguration(conf);
            task.setConf(conf);
            current = this;
            task.run(conf, applicationMaster());
            calls.finish();
            statics = driver.describeStatics(conf.getClassLoader());
            return outputConf;
        } finally {
            current = null;
            Thread.currentThread().setContextClassLoader(before);
            // After a failure, Hadoop leaves a thread that reports progress until this is set.
            Fields.<AtomicBoolean>get(task, "taskDone").set(true);
            keepCounters(Fields.get(task, "counters"));
            conf = null;
            keys = values = null;
        }
    }

    /** Makes an object of the class that a setting names, from this task's own classes. */
    @SuppressWarnings("unchecked")
    <T> T create(String setting, Class<?> otherwise) {
        return (T) ReflectionUtils.newInstance(conf.getClass(setting, otherwise), conf);
    }

    private void keepCounters(Counters all) {
        for (Counters.Group group : all) {
            for (Counters.Counter counter : group) {
                counters.add(List.of(group.getName(), counter.getName(), counter.getValue()));
            }
        }
        job.counters.incrAllCounters(all);
    }

    /** A task reports to its application master. This one agrees to everything. */
    private static TaskUmbilicalProtocol applicationMaster() {
        Class<?>[] protocol = {TaskUmbilicalProtocol.class};
        return (TaskUmbilicalProtocol) Proxy.newProxyInstance(Task.class.getClassLoader(), protocol, (proxy, method, args) -> {
            switch (method.getName()) {
                case "canCommit":
                    return true;
                case "statusUpdate":
                    AMFeedback feedback = new AMFeedback();
                    feedback.setTaskFound(true);
                    return feedback;
                case "getMapCompletionEvents":
                    return new MapTaskCompletionEventsUpdate(TaskCompletionEvent.EMPTY_ARRAY, false);
                default:
                    return null;
            }
        });
    }
}
