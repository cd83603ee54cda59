package mrlab;

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapred.lib.IdentityReducer;

/** Runs a student's classes of the old mapred API, and notes each call. */
public class OldApi {
    public static class WatchedMapRunner implements MapRunnable<Object, Object, Object, Object> {
        private final TaskRecord task = TaskRecord.current;
        private final Object[] record = new Object[2];

        @Override
        public void configure(JobConf conf) {}

        @Override
        public void run(RecordReader<Object, Object> input, OutputCollector<Object, Object> output, Reporter reporter)
                throws IOException {
            MapRunnable<Object, Object, Object, Object> runner = task.create("mrlab.runner", MapRunner.class);
            try {
                runner.run(watched(input), OldApi.watched(output, task.calls, task.conf.getNumReduceTasks() == 0), reporter);
                task.calls.finish();
            } catch (Throwable error) {
                task.calls.failOn(record);
                throw error;
            }
        }

        private RecordReader<Object, Object> watched(RecordReader<Object, Object> input) {
            return new RecordReader<>() {
                @Override
                public boolean next(Object key, Object value) throws IOException {
                    if (!input.next(key, value)) {
                        task.calls.beginCleanup();
                        return false;
                    }
                    record[0] = key;
                    record[1] = value;
                    task.calls.beginRecord(key, value);
                    return true;
                }

                @Override
                public Object createKey() {
                    return input.createKey();
                }

                @Override
                public Object createValue() {
                    return input.createValue();
                }

                @Override
                public long getPos() throws IOException {
                    return input.getPos();
                }

                @Override
                public float getProgress() throws IOException {
                    return input.getProgress();
                }

                @Override
                public void close() throws IOException {
                    input.close();
                }
            };
        }
    }

    public static class WatchedReducer implements Reducer<Object, Object, Object, Object> {
        private final TaskRecord task = TaskRecord.current;
        private final Calls calls;
        private final Reducer<Object, Object, Object, Object> reducer;
        private boolean failed;

        public WatchedReducer() {
            this("mrlab.reducer", TaskRecord.current.calls);
        }

        WatchedReducer(String setting, Calls calls) {
            this.calls = calls;
            reducer = task.create(setting, IdentityReducer.class);
        }

        @Override
        public void configure(JobConf conf) {} // making the student's reducer has configured it

        @Override
        public void reduce(Object key, Iterator<Object> values, OutputCollector<Object, Object> output, Reporter reporter)
                throws IOException {
            calls.beginGroup(0);
            Lenient group = Lenient.group(key, values, calls);
            var watched = watched(output, calls, calls == task.calls);
            try {
                reducer.reduce(group == null ? key : group.key, group == null ? values : group.iterator(), watched, reporter);
            } catch (Throwable error) {
                failed = true;
                calls.failOnGroup(key, values);
                throw error;
            }
        }

        @Override
        public void close() throws IOException {
            if (!failed) {
                calls.beginCleanup();
            }
            reducer.close();
        }
    }

    public static class WatchedCombiner extends WatchedReducer {
        public WatchedCombiner() {
            super("mrlab.combiner", TaskRecord.current.combining);
        }
    }

    /** A pair that is not a result goes into the shuffle, and is noted there. */
    private static OutputCollector<Object, Object> watched(OutputCollector<Object, Object> output, Calls calls, boolean isResult) {
        return (key, value) -> {
            try {
                output.collect(key, value);
            } catch (IOException | RuntimeException error) {
                calls.refuse(key, value);
                throw error;
            }
            if (isResult) {
                calls.write(key, value);
            }
        };
    }
}
