package mrlab;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.protocol.*;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.util.StringUtils;

/** Stands where a cluster would. A job has finished by the time that submitting it returns. */
public class Runner extends LocalJobRunner {
    private final Map<JobID, JobStatus> statuses = new ConcurrentHashMap<>();
    private final Map<JobID, Counters> counters = new ConcurrentHashMap<>();

    /** Hadoop asks this first, so no job reaches a real cluster, whatever its settings say. */
    public static class Provider extends ClientProtocolProvider {
        @Override
        public ClientProtocol create(Configuration conf) throws IOException {
            conf.setInt(MRJobConfig.NUM_MAPS, 1); // as Hadoop's local runner does
            conf.unset(MRJobConfig.JAR); // the tasks have the driver's classpath
            conf.unset(MRJobConfig.MAPREDUCE_APPLICATION_FRAMEWORK_PATH); // and this computer's Hadoop
            Driver.current.conf.forEach(conf::set);
            boolean readsOnePath = conf.getStringCollection(FileInputFormat.INPUT_DIR).size() == 1;
            if (Driver.current.input != null && Driver.current.jobs == 0 && readsOnePath) {
                conf.set(FileInputFormat.INPUT_DIR, StringUtils.escapeString(Driver.current.input));
            }
            if (conf.get(FileOutputFormat.OUTDIR) != null) {
                Server.ask(Object.class, "output", new Path(conf.get(FileOutputFormat.OUTDIR)).toUri().getPath());
            }
            return new Runner(conf);
        }

        @Override
        public ClientProtocol create(InetSocketAddress address, Configuration conf) throws IOException {
            return create(conf);
        }

        @Override
        public void close(ClientProtocol runner) {}
    }

    Runner(Configuration conf) throws IOException {
        super(conf);
    }

    /** The id settles the order in which reducers fetch, so it is the same in every run. */
    @Override
    public JobID getNewJobID() {
        synchronized (Runner.class) {
            return new JobID("local0", ++Driver.current.jobs);
        }
    }

    @Override
    public JobStatus submitJob(JobID id, String folder, Credentials credentials) throws IOException {
        synchronized (Runner.class) {
            JobConf conf = new JobConf(false);
            conf.addResource(new Path(folder, "job.xml"));
            conf.setCredentials(credentials);
            JobRecord job = new JobRecord(id, conf, new Path(folder));
            job.run();
            statuses.put(id, job.status);
            counters.put(id, new Counters(job.counters));
            Server.send("job", job);
        }
        if (id.getId() == Driver.current.onlyJob) {
            Driver.current.exit(0);
        }
        return getJobStatus(id);
    }

    @Override
    public JobStatus getJobStatus(JobID id) {
        return statuses.get(id);
    }

    @Override
    public Counters getJobCounters(JobID id) {
        return counters.get(id);
    }

    @Override
    public void killJob(JobID finished) {}

    @Override
    public String getSystemDir() {
        return Server.SCRATCH.toURI() + "hadoop/system";
    }

    @Override
    public String getStagingAreaDir() {
        return Server.SCRATCH.toURI() + "hadoop/staging-" + UUID.randomUUID();
    }
}
