import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.*;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.mapred.AvroValue;
import org.apache.avro.mapred.AvroWrapper;
import org.apache.avro.mapreduce.AvroJob;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.MultipleOutputs;

/** The Java twin of each function in twins.py, which says what they are for. */
public class Twins {
    static int taskOf(TaskAttemptContext context) {
        return context.getTaskAttemptID().getTaskID().getId();
    }

    static Text bracketed(List<Text> items) {
        StringJoiner joined = new StringJoiner("|", "[", "]");
        for (Text item : items) joined.add(item.toString());
        return new Text(joined.toString());
    }

    static long sum(Iterable<LongWritable> values) {
        long total = 0;
        for (LongWritable value : values) total += value.get();
        return total;
    }

    /** The old API's text input. A local job would always give it a hint of one map task. */
    public static class Hinted extends org.apache.hadoop.mapred.TextInputFormat {
        public org.apache.hadoop.mapred.InputSplit[] getSplits(JobConf conf, int hint)
                throws IOException {
            return super.getSplits(conf, conf.getInt("twins.maps", hint));
        }
    }

    // Mappers

    public static class Typed extends Mapper<LongWritable, Text, Writable, Writable> {
        protected void map(LongWritable offset, Text line, Context context)
                throws IOException, InterruptedException {
            String[] sides = line.toString().split("=", -1);
            context.write(
                Keys.parse(context.getMapOutputKeyClass(), sides[0]),
                Keys.parse(context.getMapOutputValueClass(), sides[1]));
        }
    }

    public static class Whereabouts extends Mapper<Object, Text, Text, Text> {
        protected void map(Object key, Text line, Context context)
                throws IOException, InterruptedException {
            Path file = context.getInputSplit() instanceof FileSplit split
                ? split.getPath()
                : new Path(context.getConfiguration().get(MRJobConfig.MAP_INPUT_FILE));
            context.write(new Text(file.getName() + "@" + key), new Text(taskOf(context) + ":" + line));
        }
    }

    public static class Counted extends Mapper<Object, Object, Object, Object> {
        protected void map(Object key, Object value, Context context)
                throws IOException, InterruptedException {
            context.getCounter("twins", "task " + taskOf(context)).increment(1);
            context.write(key, value);
        }
    }

    public static class FromAvro extends Counted {
        protected void map(Object key, Object value, Context context)
                throws IOException, InterruptedException {
            super.map(
                Keys.parse(context.getMapOutputKeyClass(), spelled(key)),
                Keys.parse(context.getMapOutputValueClass(), spelled(value)),
                context);
        }

        static String spelled(Object wrapper) {
            Object datum = ((AvroWrapper<?>) wrapper).datum();
            if (datum instanceof GenericRecord row) {
                return row.get("station") + "," + row.get("year") + "," + row.get("degrees");
            }
            if (datum instanceof ByteBuffer bytes) {
                return HexFormat.of().formatHex(bytes.array(), 0, bytes.limit());
            }
            return String.valueOf(datum instanceof Float number ? (Object) number.doubleValue() : datum);
        }
    }

    public static class Words extends Mapper<Object, Text, Text, LongWritable> {
        protected void map(Object key, Text line, Context context)
                throws IOException, InterruptedException {
            int position = 0;
            for (String word : line.toString().split(" ", -1)) {
                context.write(new Text(word), new LongWritable(position++));
            }
        }
    }

    public static class Tally extends Mapper<Object, Text, Text, LongWritable> {
        final Map<String, Long> counts = new LinkedHashMap<>();

        protected void setup(Context context) throws IOException, InterruptedException {
            context.write(new Text("tasks"), new LongWritable(1));
        }

        protected void map(Object key, Text line, Context context) {
            context.getCounter("twins", "bytes").increment(line.getLength());
            counts.merge(line.toString(), 1L, Long::sum);
        }

        protected void cleanup(Context context) throws IOException, InterruptedException {
            for (var entry : counts.entrySet()) {
                context.write(new Text(entry.getKey()), new LongWritable(entry.getValue()));
            }
        }
    }

    public static class Padded extends Mapper<LongWritable, Text, Text, LongWritable> {
        protected void map(LongWritable offset, Text line, Context context)
                throws IOException, InterruptedException {
            context.write(new Text(line + ".".repeat(context.getConfiguration().getInt("padding", 0))), offset);
        }
    }

    public static class SiftLines extends Words {
        MultipleOutputs<Text, LongWritable> outputs;

        protected void setup(Context context) {
            outputs = new MultipleOutputs<>(context);
        }

        protected void map(Object key, Text line, Context context)
                throws IOException, InterruptedException {
            if (line.getLength() < 4) outputs.write("short", key, line);
            else super.map(key, line, context);
        }

        protected void cleanup(Context context) throws IOException, InterruptedException {
            outputs.close();
        }
    }

    // Reducers and combiners

    public static class Gather extends Reducer<Object, Object, Object, Text> {
        protected void reduce(Object key, Iterable<Object> values, Context context)
                throws IOException, InterruptedException {
            List<Text> items = new ArrayList<>();
            for (Object value : values) items.add(new Text(value.toString()));
            Collections.sort(items);
            context.write(key, bracketed(items));
        }
    }

    public static class Members extends Reducer<Object, Object, Object, Text> {
        protected void reduce(Object key, Iterable<Object> values, Context context)
                throws IOException, InterruptedException {
            List<Text> keys = new ArrayList<>();
            for (Object value : values) keys.add(new Text(key.toString()));
            Collections.sort(keys);
            context.write(NullWritable.get(), bracketed(keys));
        }
    }

    public static class InOrder extends Reducer<Object, Object, Text, Text> {
        protected void reduce(Object key, Iterable<Object> values, Context context)
                throws IOException, InterruptedException {
            Text first = new Text(key.toString());
            List<Text> pairs = new ArrayList<>();
            for (Object value : values) pairs.add(new Text(key + "=" + value));
            context.write(first, bracketed(pairs));
        }
    }

    public static class FirstOnly extends Reducer<Object, Object, Object, Object> {
        protected void reduce(Object key, Iterable<Object> values, Context context)
                throws IOException, InterruptedException {
            context.write(key, values.iterator().next());
        }
    }

    public static class SiftTotals extends Reducer<Text, LongWritable, Text, LongWritable> {
        MultipleOutputs<Text, LongWritable> outputs;

        protected void setup(Context context) {
            outputs = new MultipleOutputs<>(context);
        }

        protected void reduce(Text key, Iterable<LongWritable> values, Context context)
                throws IOException, InterruptedException {
            LongWritable total = new LongWritable(sum(values));
            if (total.get() % 2 == 1) outputs.write("odd", key, total);
            else context.write(key, total);
        }

        protected void cleanup(Context context) throws IOException, InterruptedException {
            outputs.close();
        }
    }

    public static class ToAvro extends Reducer<Object, Keys.Reading, Object, AvroValue<GenericRecord>> {
        protected void reduce(Object key, Iterable<Keys.Reading> values, Context context)
                throws IOException, InterruptedException {
            Schema schema = AvroJob.getOutputValueSchema(context.getConfiguration());
            for (Keys.Reading each : values) {
                context.write(key, new AvroValue<>(new GenericRecordBuilder(schema)
                    .set("station", each.station.toString())
                    .set("year", each.year.get())
                    .set("degrees", each.degrees.get())
                    .build()));
            }
        }
    }

    public static class Initial extends Reducer<Text, LongWritable, Text, LongWritable> {
        protected void reduce(Text key, Iterable<LongWritable> values, Context context)
                throws IOException, InterruptedException {
            int[] first = key.toString().codePoints().limit(1).toArray();
            context.write(new Text(new String(first, 0, first.length)), new LongWritable(sum(values)));
        }
    }

    public static class Mirror extends Reducer<Text, LongWritable, Text, LongWritable> {
        protected void reduce(Text key, Iterable<LongWritable> values, Context context)
                throws IOException, InterruptedException {
            context.write(new Text(new StringBuilder(key.toString()).reverse().toString()), new LongWritable(sum(values)));
        }
    }

    public static class Uneven extends Reducer<Text, LongWritable, Text, LongWritable> {
        protected void reduce(Text key, Iterable<LongWritable> values, Context context)
                throws IOException, InterruptedException {
            long total = sum(values);
            context.getCounter("twins", "groups").increment(1);
            for (int copy = 0; copy < total % 3; copy++) {
                context.write(key, new LongWritable(total + copy));
            }
        }
    }

    // Partitioners and comparators

    public static class ByValue extends Partitioner<Object, LongWritable> {
        public int getPartition(Object key, LongWritable value, int reducers) {
            return (int) (value.get() % reducers);
        }
    }

    public static class OffTheEnd extends Partitioner<Object, Object> {
        public int getPartition(Object key, Object value, int reducers) {
            return reducers;
        }
    }

    public static class StringHash extends Partitioner<Object, Object> {
        public int getPartition(Object key, Object value, int reducers) {
            return (key.toString().hashCode() & Integer.MAX_VALUE) % reducers;
        }
    }

    public static class ByStation extends Partitioner<Keys.Reading, Object> {
        public int getPartition(Keys.Reading key, Object value, int reducers) {
            return (key.station.hashCode() & Integer.MAX_VALUE) % reducers;
        }
    }

    public static class Station extends WritableComparator {
        public Station() {
            super(Keys.Reading.class, true);
        }

        public int compare(WritableComparable one, WritableComparable other) {
            return ((Keys.Reading) one).station.compareTo(((Keys.Reading) other).station);
        }
    }

    public static class HottestFirst extends Station {
        public int compare(WritableComparable one, WritableComparable other) {
            Keys.Reading a = (Keys.Reading) one, b = (Keys.Reading) other;
            int order = super.compare(a, b);
            if (order == 0) order = b.degrees.compareTo(a.degrees);
            return order == 0 ? a.year.compareTo(b.year) : order;
        }
    }

    public static class Backwards extends Text.Comparator {
        public int compare(byte[] a, int aStart, int aLength, byte[] b, int bStart, int bLength) {
            return super.compare(b, bStart, bLength, a, aStart, aLength);
        }

        public int compare(WritableComparable a, WritableComparable b) {
            return super.compare(b, a);
        }
    }
}
