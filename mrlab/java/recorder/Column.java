package mrlab;

import com.google.gson.*;
import java.io.*;
import java.lang.reflect.Type;
import java.nio.*;
import java.util.Arrays;

/** A long list with no object for each item. It goes to Python as bytes, in a file. */
abstract class Column {
    int size;

    abstract byte[] bytes();

    /** Adds the bytes to the end of the file. The JSON says only where they are, and how many. */
    static JsonElement toFile(Column column, Type type, JsonSerializationContext json) {
        File file = new File(Server.SCRATCH, "columns");
        long start = file.length();
        try (OutputStream out = new FileOutputStream(file, true)) {
            out.write(column.bytes());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        return json.serialize(new long[] {start, file.length() - start});
    }

    static class Ints extends Column {
        private int[] items = new int[16];

        void add(int item) {
            if (size == items.length) {
                items = Arrays.copyOf(items, 2 * size);
            }
            items[size++] = item;
        }

        @Override
        byte[] bytes() {
            ByteBuffer bytes = ByteBuffer.allocate(size * Integer.BYTES).order(ByteOrder.nativeOrder());
            bytes.asIntBuffer().put(items, 0, size);
            return bytes.array();
        }
    }
}
