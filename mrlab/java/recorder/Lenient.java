package mrlab;

import java.io.*;
import java.util.*;
import org.apache.hadoop.io.*;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * A group as students expect it to be: with a new object for each value, or readable twice.
 * If a job's answer then changes, the job counts on something that Hadoop does not do.
 * It also tells Variables when a reducer asks for a value.
 */
class Lenient implements Iterable<Object> {
    final Object key;
    private final Object hadoopsKey;
    private final Iterator<Object> values;
    private final List<Object> copies = new ArrayList<>();
    private final boolean isWatched;
    private boolean ended;

    private Lenient(Object key, Iterator<Object> values, boolean isWatched) {
        this.key = fresh(key);
        this.hadoopsKey = key;
        this.values = values;
        this.isWatched = isWatched;
    }

    /** Returns null in an ordinary run, in which a reducer gets Hadoop's own objects. */
    static Lenient group(Object key, Iterator<Object> values, Calls calls) {
        Driver driver = Driver.current;
        boolean isWatched = driver.watchVariables && calls == TaskRecord.current.calls;
        return driver.freshObjects || driver.repeatableValues || isWatched ? new Lenient(key, values, isWatched) : null;
    }

    static Object fresh(Object thing) {
        return Driver.current.freshObjects ? copy(thing) : thing;
    }

    private static Object copy(Object thing) {
        boolean canCopy = thing instanceof Writable && !(thing instanceof NullWritable);
        return canCopy ? WritableUtils.clone((Writable) thing, TaskRecord.current.conf) : thing;
    }

    @Override
    public Iterator<Object> iterator() {
        if (ended && Driver.current.repeatableValues) {
            return copies.stream().map(Lenient::copy).iterator();
        }
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                ended = !values.hasNext();
                if (isWatched) {
                    TaskRecord.current.variables.beforeValue(copies.size(), ended);
                }
                return !ended;
            }

            @Override
            public Object next() {
                Object value = values.next();
                copies.add(copy(value));
                followKey();
                return fresh(value);
            }
        };
    }

    /** Where unequal keys share a group, the key changes as the values are read. Jobs may count on that. */
    private void followKey() {
        try {
            if (key != hadoopsKey) {
                ReflectionUtils.copy(TaskRecord.current.conf, hadoopsKey, key);
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }
}
