package mrlab;

import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.apache.hadoop.util.*;

/** Hadoop's own buffer, sort and shuffle, extended to note the pairs that pass. Both APIs use them. */
public class Shuffled {
    public static class Buffer extends MapTask.MapOutputBuffer<Object, Object> {
        private final TaskRecord task = TaskRecord.current;

        @Override
        public void init(MapOutputCollector.Context context) throws IOException, ClassNotFoundException {
            super.init(context);
            task.keys = task.job.keys.new Reader(task.conf.getMapOutputKeyClass(), task.conf);
            task.values = task.job.values.new Reader(task.conf.getMapOutputValueClass(), task.conf);
            Task.CombinerRunner<Object, Object> runner = Fields.get(this, "combinerRunner");
            if (runner != null) {
                Fields.set(this, "combinerRunner", new OpenCombinerRunner() {
                    @Override
                    public void combine(RawKeyValueIterator pairs, OutputCollector<Object, Object> spill)
                            throws IOException, InterruptedException, ClassNotFoundException {
                        for (int pass = 1; pass < task.job.setup.combinerPasses; pass++) {
                            HeldPairs output = new HeldPairs(task.conf);
                            pass(runner, pairs, output);
                            context.getReporter().incrCounter(TaskCounter.COMBINE_OUTPUT_RECORDS, output.size());
                            pairs = output;
                        }
                        pass(runner, pairs, spill);
                    }
                });
            }
        }

        private void pass(Task.CombinerRunner<Object, Object> runner, RawKeyValueIterator pairs, OutputCollector<Object, Object> next)
                throws IOException, InterruptedException, ClassNotFoundException {
            Calls calls = task.combining = new Calls();
            task.combines.add(calls);
            runner.combine(watched(pairs, calls), (key, value) -> {
                next.collect(key, value);
                send(calls, key, value);
            });
            calls.finish();
        }

        @Override
        public synchronized void collect(Object key, Object value, int partition) throws IOException {
            super.collect(key, value, partition);
            send(task.calls, key, value);
            if (Driver.current.record) {
                task.partitions.add(partition);
            }
        }

        private void send(Calls calls, Object key, Object value) throws IOException {
            if (Driver.current.record) {
                calls.send(task.keys.numberOf(key), task.values.numberOf(value));
            }
        }
    }

    /** Hadoop sorts once for each spill. */
    public static class Sorter implements IndexedSorter {
        @Override
        public void sort(IndexedSortable pairs, int start, int stop) {
            sort(pairs, start, stop, null);
        }

        @Override
        public void sort(IndexedSortable pairs, int start, int stop, Progressable progress) {
            new QuickSort().sort(pairs, start, stop, progress);
            TaskRecord.current.spills.add(stop - start);
        }
    }

    public static class Fetcher extends Shuffle<Object, Object> {
        @Override
        public RawKeyValueIterator run() throws IOException, InterruptedException {
            return watched(super.run(), TaskRecord.current.calls);
        }
    }

    /** Notes each pair that a combiner or reducer is given, even those that it does not read. */
    private static RawKeyValueIterator watched(RawKeyValueIterator given, Calls calls) throws IOException {
        if (!Driver.current.record) {
            return given;
        }
        JobRecord job = TaskRecord.current.job;
        Integer order = job.setup.valueOrder;
        RawKeyValueIterator pairs = order == null ? given : HeldPairs.reordered(given, order, TaskRecord.current);
        if (Driver.current.reversedShuffle && calls == TaskRecord.current.calls) {
            ((HeldPairs) pairs).reverse();
        }
        return new RawKeyValueIterator() {
            @Override
            public boolean next() throws IOException {
                if (!pairs.next()) {
                    calls.receivedAll = true;
                    return false;
                }
                calls.received.add(job.keys.numberOf(pairs.getKey()));
                calls.received.add(job.values.numberOf(pairs.getValue()));
                return true;
            }

            @Override
            public DataInputBuffer getKey() throws IOException {
                return pairs.getKey();
            }

            @Override
            public DataInputBuffer getValue() throws IOException {
                return pairs.getValue();
            }

            @Override
            public Progress getProgress() {
                return given.getProgress();
            }

            @Override
            public void close() throws IOException {
                given.close();
            }
        };
    }
}
