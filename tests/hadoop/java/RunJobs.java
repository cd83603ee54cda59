import com.google.gson.Gson;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.partition.InputSampler;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.util.VersionInfo;

/** Reads one job's settings from each line of a file, and writes what Hadoop made of each. */
@SuppressWarnings({"rawtypes", "unchecked"})
public class RunJobs {
    public static void main(String[] files) throws Exception {
        Configuration base = new Configuration();
        base.set("fs.file.impl", Disk.class.getName());
        Gson json = new Gson();
        try (PrintWriter out = new PrintWriter(files[1], StandardCharsets.UTF_8)) {
            for (String line : Files.readAllLines(Paths.get(files[0]))) {
                Configuration conf = new Configuration(base);
                ((Map<String, String>) json.fromJson(line, Map.class)).forEach(conf::set);
                out.println(json.toJson(answer(Job.getInstance(conf))));
            }
        }
        System.out.printf("Hadoop %s on Java %d", VersionInfo.getVersion(), Runtime.version().feature());
        System.exit(0);
    }

    static Map<String, Object> answer(Job job) {
        try {
            String sampler = job.getConfiguration().get("twins.sampler");
            return sampler == null ? run(job) : sample(job, sampler.split(" "));
        } catch (Exception error) {
            return Map.of("error", error.toString());
        }
    }

    static Map<String, Object> run(Job job) throws Exception {
        if (!job.waitForCompletion(false)) return Map.of("error", "A task failed; see hadoop.log.");
        Map<String, Long> counters = new TreeMap<>();
        for (CounterGroup group : job.getCounters()) {
            String prefix = group.getName().equals(TaskCounter.class.getName()) ? "" : group.getName() + ":";
            for (Counter counter : group) {
                counters.put(prefix + counter.getName(), counter.getValue());
            }
        }
        return Map.of("splits", splitLengths(job), "counters", counters);
    }

    static List<Long> splitLengths(Job job) throws Exception {
        JobConf conf = new JobConf(job.getConfiguration());
        List<Long> lengths = new ArrayList<>();
        if (conf.getUseNewMapper()) {
            InputFormat<?, ?> format = ReflectionUtils.newInstance(job.getInputFormatClass(), conf);
            for (var split : format.getSplits(job)) lengths.add(split.getLength());
        } else {
            for (var split : conf.getInputFormat().getSplits(conf, 1)) {
                lengths.add(split.getLength());
            }
        }
        lengths.sort(Comparator.reverseOrder());
        return lengths;
    }

    static Map<String, Object> sample(Job job, String[] words) throws Exception {
        int maxSplits = Integer.parseInt(words[2]);
        InputSampler.writePartitionFile(job, words[0].equals("SplitSampler")
            ? new InputSampler.SplitSampler(Integer.parseInt(words[1]), maxSplits)
            : new InputSampler.IntervalSampler(Double.parseDouble(words[1]), maxSplits));
        return Map.of();
    }

    /** The local disk, except that it does not start a `chmod` process for every file. */
    public static class Disk extends LocalFileSystem {
        public Disk() {
            super(new RawLocalFileSystem() {
                @Override
                public void setPermission(Path path, FsPermission permission) {}
            });
        }
    }
}
