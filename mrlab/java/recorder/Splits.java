package mrlab;

import java.io.*;
import java.lang.reflect.Method;
import java.util.*;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.serializer.*;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.split.JobSplit.*;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.util.ReflectionUtils;

/** Tells Python of the splits that the input format made, and cuts them anew where Python says. */
class Splits {
    private static class Split {
        String path; // if it is a part of one file
        long start;
        long length;
        String mapper; // with MultipleInputs
        boolean mayCut;
        transient Object whole;
        transient FileSplit inFile;
    }

    /** Returns the split of each map task. */
    static List<TaskSplitIndex> of(JobID id, JobConf conf, Path folder) throws Exception {
        FileSystem files = FileSystem.getLocal(conf);
        TaskSplitMetaInfo[] infos = SplitMetaInfoReader.readSplitMetaInfo(id, files, conf, folder);
        List<Split> made = new ArrayList<>();
        for (TaskSplitMetaInfo info : infos) {
            made.add(read(info, files, conf));
        }
        List<TaskSplitIndex> chosen = new ArrayList<>();
        for (long[] choice : Server.ask(long[][].class, "splits", made)) { // a number, a start and a length
            Split split = made.get((int) choice[0]);
            if (split.start == choice[1] && split.length == choice[2]) {
                chosen.add(infos[(int) choice[0]].getSplitIndex());
            } else {
                Fields.set(split.inFile, "start", choice[1]);
                Fields.set(split.inFile, "length", choice[2]);
                chosen.add(write(split.whole, new Path(folder, "split" + chosen.size()), files));
            }
        }
        return chosen;
    }

    private static Split read(TaskSplitMetaInfo info, FileSystem files, JobConf conf) throws Exception {
        Split split = new Split();
        try (FSDataInputStream in = files.open(new Path(info.getSplitLocation()))) {
            in.seek(info.getStartOffset());
            Deserializer<?> deserializer = new SerializationFactory(conf).getDeserializer(conf.getClassByName(Text.readString(in)));
            deserializer.open(in);
            split.whole = deserializer.deserialize(null);
        }
        split.length = info.getInputDataLength();
        Object inner = split.whole;
        Class<?> format = conf.getClass("mrlab.input", TextInputFormat.class);
        if (inner.getClass().getSimpleName().equals("TaggedInputSplit")) { // by MultipleInputs
            split.mapper = Fields.<Class<?>>get(inner, "mapperClass").getName();
            format = Fields.get(inner, "inputFormatClass");
            inner = Fields.get(inner, "inputSplit");
        }
        if (inner instanceof org.apache.hadoop.mapred.FileSplit) {
            inner = Fields.get(inner, "fs");
        }
        if (inner instanceof FileSplit inFile) {
            split.inFile = inFile;
            split.path = Guard.locate(inFile.getPath()).getPath();
            split.start = inFile.getStart();
            split.mayCut = mayCut(format, inFile.getPath(), conf);
        }
        return split;
    }

    /** A cluster could cut the file anywhere if the format leaves the cutting to Hadoop, and allows it. */
    private static boolean mayCut(Class<?> format, Path file, JobConf conf) throws Exception {
        Class<?> cutter = find(format, "getSplits").getDeclaringClass();
        if (!cutter.getName().matches("org\\.apache\\.hadoop\\..*\\.FileInputFormat")) {
            return false;
        }
        Object first = cutter == FileInputFormat.class ? new JobContextImpl(conf, null) : file.getFileSystem(conf);
        return (Boolean) find(format, "isSplitable").invoke(ReflectionUtils.newInstance(format, conf), first, file);
    }

    private static Method find(Class<?> type, String name) {
        for (Method method : type.getDeclaredMethods()) {
            if (method.getName().equals(name) && isCalledByHadoop(method)) {
                method.setAccessible(true);
                return method;
            }
        }
        return find(type.getSuperclass(), name);
    }

    /** Tells Hadoop's own methods, and those that override them, from others of the same name. */
    private static boolean isCalledByHadoop(Method method) {
        Class<?>[] parameters = method.getParameterTypes();
        return parameters.length > 0 && List.of(JobContext.class, JobConf.class, FileSystem.class).contains(parameters[0]);
    }

    private static TaskSplitIndex write(Object split, Path file, FileSystem files) throws IOException {
        try (FSDataOutputStream out = files.create(file)) {
            Text.writeString(out, split.getClass().getName());
            ((Writable) split).write(out);
        }
        return new TaskSplitIndex(file.toString(), 0);
    }
}
