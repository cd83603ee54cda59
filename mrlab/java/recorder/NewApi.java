package mrlab;

import java.io.IOException;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.lib.reduce.WrappedReducer;

/** Runs a student's classes of the mapreduce API, with a context that notes each call. */
public class NewApi {
    public static class WatchedMapper extends Mapper<Object, Object, Object, Object> {
        @Override
        public void run(Context context) throws IOException, InterruptedException {
            TaskRecord task = TaskRecord.current;
            Calls calls = task.calls;
            Mapper<Object, Object, Object, Object> mapper = task.create("mrlab.mapper", Mapper.class);
            boolean isLast = context.getNumReduceTasks() == 0;
            var watched = new WrappedMapper<Object, Object, Object, Object>().new Context(context) {
                Object key;
                Object value;

                @Override
                public boolean nextKeyValue() throws IOException, InterruptedException {
                    if (!super.nextKeyValue()) {
                        calls.beginCleanup();
                        return false;
                    }
                    key = super.getCurrentKey();
                    value = super.getCurrentValue();
                    calls.beginRecord(key, value);
                    return true;
                }

                @Override
                public Object getCurrentKey() {
                    return Lenient.fresh(key);
                }

                @Override
                public Object getCurrentValue() {
                    return Lenient.fresh(value);
                }

                @Override
                public void write(Object key, Object value) throws IOException, InterruptedException {
                    NewApi.write(context, calls, key, value, isLast);
                }
            };
            try {
                mapper.run(watched);
                calls.finish();
            } catch (Throwable error) {
                calls.failOn(watched.key, watched.value);
                throw error;
            }
        }
    }

    public static class WatchedReducer extends Reducer<Object, Object, Object, Object> {
        @Override
        public void run(Context context) throws IOException, InterruptedException {
            watch("mrlab.reducer", TaskRecord.current.calls, context);
        }

        void watch(String setting, Calls calls, Context context) throws IOException, InterruptedException {
            TaskRecord task = TaskRecord.current;
            Reducer<Object, Object, Object, Object> reducer = task.create(setting, Reducer.class);
            var watched = new WrappedReducer<Object, Object, Object, Object>().new Context(context) {
                Lenient group;

                @Override
                public boolean nextKey() throws IOException, InterruptedException {
                    if (!super.nextKey()) {
                        calls.beginCleanup();
                        return false;
                    }
                    calls.beginGroup(1);
                    group = Lenient.group(super.getCurrentKey(), super.getValues().iterator(), calls);
                    return true;
                }

                @Override
                public Object getCurrentKey() throws IOException, InterruptedException {
                    return group == null ? super.getCurrentKey() : group.key;
                }

                @Override
                public Iterable<Object> getValues() throws IOException, InterruptedException {
                    return group == null ? super.getValues() : group;
                }

                @Override
                public void write(Object key, Object value) throws IOException, InterruptedException {
                    NewApi.write(context, calls, key, value, calls == task.calls);
                }
            };
            try {
                reducer.run(watched);
            } catch (Throwable error) {
                calls.failOnGroup(context.getCurrentKey(), context.getValues().iterator());
                throw error;
            }
        }
    }

    public static class WatchedCombiner extends WatchedReducer {
        @Override
        public void run(Context context) throws IOException, InterruptedException {
            watch("mrlab.combiner", TaskRecord.current.combining, context);
        }
    }

    /** A pair that is not a result goes into the shuffle, and is noted there. */
    private static void write(TaskInputOutputContext<?, ?, Object, Object> context, Calls calls, Object key, Object value, boolean isResult)
            throws IOException, InterruptedException {
        try {
            context.write(key, value);
        } catch (IOException | RuntimeException error) {
            calls.refuse(key, value);
            throw error;
        }
        if (isResult) {
            calls.write(key, value);
        }
    }
}
