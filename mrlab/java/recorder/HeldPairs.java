package mrlab;

import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.serializer.*;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.util.Progress;

/** Pairs held in memory as bytes: to combine them again, or to give values in another order. */
class HeldPairs implements RawKeyValueIterator, OutputCollector<Object, Object> {
    static final int AS_EMITTED = 0, REVERSED = 1, ROTATED = 2, EQUAL_TOGETHER = 3;

    private final List<byte[][]> pairs = new ArrayList<>();
    private final JobConf conf;
    private int position = -1;

    HeldPairs(JobConf conf) {
        this.conf = conf;
    }

    /** Reorders each run of pairs whose keys tie. Any higher `order` is the seed of a shuffle. */
    static HeldPairs reordered(RawKeyValueIterator given, int order, TaskRecord task) throws IOException {
        HeldPairs held = new HeldPairs(task.conf);
        List<byte[][]> pairs = held.pairs;
        while (given.next()) {
            pairs.add(new byte[][] {unread(given.getKey()), unread(given.getValue())});
        }
        RawComparator<?> comparator = task.conf.getOutputKeyComparator();
        int start = 0;
        for (int stop = 1; stop <= pairs.size(); stop++) {
            byte[] key = pairs.get(stop - 1)[0];
            byte[] next = stop < pairs.size() ? pairs.get(stop)[0] : null;
            if (next == null || comparator.compare(key, 0, key.length, next, 0, next.length) != 0) {
                reorder(pairs.subList(start, stop), order, task.job);
                start = stop;
            }
        }
        return held;
    }

    private static void reorder(List<byte[][]> ties, int order, JobRecord job) {
        ties.sort(Comparator.comparing(pair -> job.emitOrder.getOrDefault(
                List.of(job.keys.numberOf(buffer(pair[0])), job.values.numberOf(buffer(pair[1]))), 0)));
        if (order == REVERSED) {
            Collections.reverse(ties);
        } else if (order == ROTATED) {
            Collections.rotate(ties, -1);
        } else if (order == EQUAL_TOGETHER) {
            ties.sort((one, other) -> Arrays.compareUnsigned(one[1], other[1]));
        } else if (order != AS_EMITTED) {
            Collections.shuffle(ties, new Random(order));
        }
    }

    private static byte[] unread(DataInputBuffer in) {
        return Arrays.copyOfRange(in.getData(), in.getPosition(), in.getLength());
    }

    private static DataInputBuffer buffer(byte[] bytes) {
        DataInputBuffer in = new DataInputBuffer();
        in.reset(bytes, bytes.length);
        return in;
    }

    @SuppressWarnings("unchecked")
    private byte[] bytes(Object thing) throws IOException {
        DataOutputBuffer out = new DataOutputBuffer();
        Serializer<Object> serializer = new SerializationFactory(conf).getSerializer((Class<Object>) thing.getClass());
        serializer.open(out);
        serializer.serialize(thing);
        return Arrays.copyOf(out.getData(), out.getLength());
    }

    void reverse() {
        Collections.reverse(pairs);
    }

    int size() {
        return pairs.size();
    }

    @Override
    public void collect(Object key, Object value) throws IOException {
        pairs.add(new byte[][] {bytes(key), bytes(value)});
    }

    @Override
    public boolean next() {
        return ++position < pairs.size();
    }

    @Override
    public DataInputBuffer getKey() {
        return buffer(pairs.get(position)[0]);
    }

    @Override
    public DataInputBuffer getValue() {
        return buffer(pairs.get(position)[1]);
    }

    @Override
    public Progress getProgress() {
        return new Progress();
    }

    @Override
    public void close() {}
}
