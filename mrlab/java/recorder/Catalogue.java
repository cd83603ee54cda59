package mrlab;

import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.serializer.*;
import org.apache.hadoop.util.ReflectionUtils;

/** Numbers the distinct keys, or values, of a job's shuffle. Two are the same if their bytes are. */
class Catalogue {
    private static final int MOST_CHECKED = 1000;

    final Things things = new Things();
    final Column.Ints sizes = new Column.Ints();
    Object misread; // the first Writable that did not come back from its bytes as it went in
    final Things copies = new Things(); // each one whose bytes did come back, and then its copy

    // A hash table with no object for each entry, since Java's collector is slow with millions.
    private transient long[] fingerprints = new long[64]; // 0 marks a free slot
    private transient int[] numbers = new int[64];

    /** Returns the number of what stands in a buffer, without moving on in it. */
    synchronized int numberOf(DataInputBuffer in) {
        int start = in.getPosition();
        return numberOf(in.getData(), start, in.getLength(), "?");
    }

    private int numberOf(byte[] data, int start, int stop, Object thing) {
        long fingerprint = 0xcbf29ce484222325L; // by FNV-1a, whose 64 bits stand for the bytes
        for (int i = start; i < stop; i++) {
            fingerprint = (fingerprint ^ (data[i] & 0xff)) * 0x100000001b3L;
        }
        int slot = slotOf(fingerprint);
        if (fingerprints[slot] != 0) {
            return numbers[slot];
        }
        things.add(thing);
        sizes.add(stop - start);
        fingerprints[slot] = fingerprint;
        numbers[slot] = things.size - 1;
        if (things.size > numbers.length / 2) {
            grow();
        }
        return things.size - 1;
    }

    private int slotOf(long fingerprint) {
        int slot = Long.hashCode(fingerprint) & (numbers.length - 1);
        while (fingerprints[slot] != 0 && fingerprints[slot] != fingerprint) {
            slot = (slot + 1) & (numbers.length - 1);
        }
        return slot;
    }

    private void grow() {
        long[] oldFingerprints = fingerprints;
        int[] oldNumbers = numbers;
        fingerprints = new long[2 * oldNumbers.length];
        numbers = new int[2 * oldNumbers.length];
        for (int old = 0; old < oldNumbers.length; old++) {
            int slot = slotOf(oldFingerprints[old]);
            fingerprints[slot] = oldFingerprints[old];
            numbers[slot] = oldNumbers[old];
        }
    }

    /** Finds the numbers of one task's objects. */
    class Reader {
        private final DataOutputBuffer out = new DataOutputBuffer();
        private final Serializer<Object> serializer;
        private final Configuration conf;
        private Writable reused;

        @SuppressWarnings("unchecked")
        Reader(Class<?> type, Configuration conf) throws IOException {
            this.conf = conf;
            serializer = new SerializationFactory(conf).getSerializer((Class<Object>) type);
            serializer.open(out);
        }

        int numberOf(Object thing) throws IOException {
            synchronized (Catalogue.this) {
                out.reset();
                serializer.serialize(thing);
                int known = things.size;
                int number = Catalogue.this.numberOf(out.getData(), 0, out.getLength(), thing);
                if (Driver.current.checkWritables && number == known && known < MOST_CHECKED && thing instanceof Writable) {
                    readBack((Writable) thing, Arrays.copyOf(out.getData(), out.getLength()));
                }
                return number;
            }
        }

        /** Reads the bytes as a reducer would: into an object that has held others before. */
        private void readBack(Writable thing, byte[] bytes) {
            if (misread != null || thing instanceof NullWritable) {
                return;
            }
            if (reused == null) {
                reused = ReflectionUtils.newInstance(thing.getClass(), conf);
            }
            ByteArrayInputStream in = new ByteArrayInputStream(bytes);
            Map<String, Object> facts = new HashMap<>(Map.of("type", thing.getClass().getName(), "size", bytes.length));
            try {
                reused.readFields(new DataInputStream(in));
                if (in.available() == 0 && isSame(thing, bytes)) {
                    copies.add(thing);
                    copies.add(reused);
                    return;
                }
                facts.put("read", Things.of(reused));
                facts.put("unread", in.available());
            } catch (IOException | RuntimeException | OutOfMemoryError error) {
                facts.put("error", error.getClass().getName());
            }
            facts.put("wrote", Things.of(thing));
            misread = facts;
        }

        /** A hash map may write the same entries in another order, so there the size must do. */
        private boolean isSame(Writable thing, byte[] bytes) throws IOException {
            DataOutputBuffer again = new DataOutputBuffer();
            reused.write(again);
            boolean hasHashes = thing instanceof Map || Fields.names(thing.getClass()).stream()
                    .map(name -> Fields.get(thing, name))
                    .anyMatch(field -> field instanceof Map || field instanceof Set);
            return again.getLength() == bytes.length
                    && (hasHashes || Arrays.equals(bytes, Arrays.copyOf(again.getData(), bytes.length)));
        }
    }
}
