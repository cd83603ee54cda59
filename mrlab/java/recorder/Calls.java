package mrlab;

import java.util.Iterator;
import java.util.List;
import mrlab.Column.Ints;

/** What one mapper, combiner pass or reducer was given, and what each call of it wrote. */
class Calls {
    // Pairs outside the shuffle are described as they come: a key, its value, the next key.
    Things records = new Things();
    Things written = new Things();
    // Pairs inside it are numbers in the job's catalogues, again a key and then its value.
    final Ints received = new Ints();
    final Ints sent = new Ints();
    final Ints starts = new Ints(); // where each group starts, among the pairs received
    final Ints ends = new Ints(); // how many pairs had been written by the end of each call
    boolean receivedAll;
    boolean inCleanup;
    boolean complete;
    long inputs; // records or groups so far
    Things failedOn; // the record, or the group's key
    Things refused; // the pair that Hadoop would not take

    private final transient boolean recording = Driver.current.record;

    /** This is no exception, so that a student's catch block does not hide it. */
    static class TooManyPairs extends Error {}

    synchronized void beginRecord(Object key, Object value) {
        begin();
        if (recording) {
            count();
            records.add(key);
            records.add(value);
        }
    }

    /** Hadoop reads one pair ahead. Of the pairs before that one, `taken` are in this group. */
    synchronized void beginGroup(int taken) {
        begin();
        if (recording) {
            starts.add(received.size / 2 - (receivedAll ? 0 : 1) - taken);
        }
    }

    private void begin() {
        inputs++;
        endCall();
    }

    synchronized void beginCleanup() {
        if (!inCleanup) {
            inCleanup = true;
            endCall();
        }
    }

    synchronized void finish() {
        if (!complete) {
            beginCleanup();
            endCall();
            complete = true;
        }
    }

    synchronized void forget() {
        records = written = new Things();
        received.size = sent.size = starts.size = ends.size = 0;
    }

    private void endCall() {
        if (recording) {
            ends.add((written.size + sent.size) / 2);
        }
    }

    synchronized void write(Object key, Object value) {
        if (recording) {
            count();
            written.add(key);
            written.add(value);
        }
    }

    synchronized void send(int key, int value) {
        count();
        sent.add(key);
        sent.add(value);
        if (TaskRecord.current.job.setup.valueOrder != null) {
            var order = TaskRecord.current.job.emitOrder;
            order.putIfAbsent(List.of(key, value), order.size());
        }
    }

    private static void count() {
        if (++TaskRecord.current.job.pairs > Driver.current.pairLimit) {
            throw new TooManyPairs();
        }
    }

    synchronized void failOn(Object... things) {
        Server.spare = null;
        if (inputs > 0 && !inCleanup) {
            failedOn = Things.of(things);
        }
    }

    /** Also reads the rest of the group, so that the picture can show all of its values. */
    void failOnGroup(Object key, Iterator<?> values) {
        failOn(key);
        try {
            while (failedOn != null && recording && values.hasNext()) {
                values.next();
            }
        } catch (RuntimeException unreadable) {
            // Reading them may be what failed.
        }
    }

    void refuse(Object key, Object value) {
        refused = Things.of(key, value);
    }
}
