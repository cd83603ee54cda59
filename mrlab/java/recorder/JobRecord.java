package mrlab;

import java.io.*;
import java.util.*;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapreduce.JobStatus.State;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Runs one job on Hadoop's own tasks, one at a time. Fields that are not transient go to Python. */
class JobRecord {
    final List<TaskRecord> tasks = new ArrayList<>();
    Catalogue keys = new Catalogue();
    Catalogue values = new Catalogue();
    boolean hasPairs = Driver.current.record;
    final Things driverStatics = Driver.current.describeStatics(Driver.current.loader);
    final Things freshStatics = Driver.current.describeStatics(Driver.current.newLoader());
    String output;
    String summary; // the counters, as Hadoop prints them
    Object failure;

    final transient JobConf conf;
    final transient Setup setup;
    final transient Counters counters = new Counters();
    final transient JobStatus status;
    final transient Map<List<Integer>, Integer> emitOrder = new HashMap<>(); // by key and value
    private final transient JobID id;
    private final transient Path folder;
    transient long pairs; // how many have been recorded

    /** How Python wants the job to be run. mrlab/java/submission.py says what each field means. */
    static class Setup {
        Map<String, String> job;
        Map<String, String> mapTasks;
        Map<String, String> reduceTasks;
        int combinerPasses;
        Integer valueOrder;
    }

    JobRecord(org.apache.hadoop.mapreduce.JobID id, JobConf conf, Path folder) throws IOException {
        this.id = JobID.downgrade(id);
        this.conf = conf;
        this.folder = folder;
        conf.setClassLoader(Driver.current.loader);
        setup = Server.ask(Setup.class, "submit", id.getId(), conf.getValByRegex(Driver.current.settingsToSend));
        change(conf, setup.job);
        status = new JobStatus(this.id, 1, 1, JobStatus.FAILED, conf.getUser(), conf.getJobName(), "", "");
    }

    /** A setting with no value goes back to Hadoop's default. */
    static void change(JobConf conf, Map<String, String> settings) {
        settings.forEach((name, value) -> {
            if (value == null) {
                conf.unset(name);
            } else {
                conf.set(name, value);
            }
        });
    }

    void run() {
        Fields.set(status, "startTime", System.currentTimeMillis());
        File local = new File(folder.toUri().getPath());
        try {
            Path outputPath = FileOutputFormat.getOutputPath(conf);
            output = outputPath == null ? null : Guard.locate(outputPath).getPath();
            runAndCommit(local);
            status.setRunState(JobStatus.SUCCEEDED);
        } catch (Throwable error) {
            Server.spare = null;
            if (error instanceof OutOfMemoryError || pairs > Driver.current.pairLimit) {
                forgetPairs();
            }
            failure = Server.describe(error);
            status.setFailureInfo(error.toString());
        }
        Fields.set(status, "finishTime", System.currentTimeMillis());
        summary = new org.apache.hadoop.mapreduce.Counters(counters).toString();
        FileUtil.fullyDelete(local.getParentFile());
    }

    /** The pairs of a runaway job are too many to send. */
    private void forgetPairs() {
        hasPairs = false;
        keys = values = new Catalogue();
        for (TaskRecord task : tasks) {
            task.partitions.size = 0;
            task.calls.forget();
            task.combines.forEach(Calls::forget);
        }
    }

    private void runAndCommit(File local) throws Throwable {
        var context = new JobContextImpl(conf, id);
        var committer = committer();
        committer.setupJob(context);
        try {
            String jobFile = new Path(folder, "job.xml").toString();
            Map<TaskAttemptID, MapOutputFile> mapOutputs = new HashMap<>();
            for (var split : Splits.of(id, conf, folder)) {
                int number = tasks.size();
                TaskAttemptID attempt = attempt(TaskType.MAP, number);
                JobConf where = new TaskRecord(this).run(new MapTask(jobFile, attempt, number, split, 1), local);
                mapOutputs.put(attempt, ReflectionUtils.newInstance(MROutputFiles.class, where));
            }
            for (int number = 0; number < conf.getNumReduceTasks(); number++) {
                var task = new ReduceTask(jobFile, attempt(TaskType.REDUCE, number), number, mapOutputs.size(), 1);
                task.setLocalMapFiles(mapOutputs);
                new TaskRecord(this).run(task, local);
            }
            committer.commitJob(context);
        } catch (Throwable error) {
            committer.abortJob(context, State.FAILED);
            throw error;
        }
    }

    private TaskAttemptID attempt(TaskType type, int number) {
        return new TaskAttemptID(new TaskID(id, type, number), 0);
    }

    private org.apache.hadoop.mapreduce.OutputCommitter committer() throws Exception {
        if (!conf.getUseNewMapper()) {
            return conf.getOutputCommitter();
        }
        var context = new TaskAttemptContextImpl(conf, attempt(TaskType.MAP, 0));
        return ReflectionUtils.newInstance(context.getOutputFormatClass(), conf).getOutputCommitter(context);
    }
}
