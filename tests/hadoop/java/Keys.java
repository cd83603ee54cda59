import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.*;
import org.apache.hadoop.io.*;

/** The custom Writables of keys.py, and how each type is spelled in an input line. */
public class Keys {
    static Writable parse(Class<?> type, String text) {
        return switch (type.getSimpleName()) {
            case "Text" -> new Text(text);
            case "LongWritable" -> new LongWritable(Long.parseLong(text));
            case "IntWritable" -> new IntWritable(Integer.parseInt(text));
            case "VIntWritable" -> new VIntWritable(Integer.parseInt(text));
            case "DoubleWritable" -> new DoubleWritable(Double.parseDouble(text));
            case "FloatWritable" -> new FloatWritable((float) Double.parseDouble(text));
            case "BooleanWritable" -> new BooleanWritable(Boolean.parseBoolean(text));
            case "BytesWritable" -> new BytesWritable(HexFormat.of().parseHex(text));
            case "NullWritable" -> NullWritable.get();
            case "Reading" -> new Reading(text.split(",", -1));
            case "Day" -> new Day(text.split("-"));
            default -> throw new IllegalArgumentException(type.getName());
        };
    }

    /** What mrlab derives from a dataclass or a tuple: everything goes field by field. */
    public static class Reading implements WritableComparable<Reading> {
        final Text station = new Text();
        final IntWritable year = new IntWritable();
        final DoubleWritable degrees = new DoubleWritable();
        final Writable[] fields = {station, year, degrees};

        public Reading() {}

        Reading(String... words) {
            station.set(words[0]);
            year.set(Integer.parseInt(words[1]));
            degrees.set(Double.parseDouble(words[2]));
        }

        public void write(DataOutput out) throws IOException {
            for (Writable field : fields) field.write(out);
        }

        public void readFields(DataInput in) throws IOException {
            for (Writable field : fields) field.readFields(in);
        }

        public int compareTo(Reading other) {
            int order = station.compareTo(other.station);
            if (order == 0) order = year.compareTo(other.year);
            return order == 0 ? degrees.compareTo(other.degrees) : order;
        }

        public int hashCode() {
            return Arrays.hashCode(fields);
        }

        public String toString() {
            return station + "\t" + year + "\t" + degrees;
        }
    }

    /** A Writable with its own bytes, order (latest first), hash and text. */
    public static class Day implements WritableComparable<Day> {
        int year, month, day;

        public Day() {}

        Day(String... words) {
            year = Integer.parseInt(words[0]);
            month = Integer.parseInt(words[1]);
            day = Integer.parseInt(words[2]);
        }

        public void write(DataOutput out) throws IOException {
            WritableUtils.writeVInt(out, year);
            out.writeShort(month);
            out.writeByte(day);
        }

        public void readFields(DataInput in) throws IOException {
            year = WritableUtils.readVInt(in);
            month = in.readShort();
            day = in.readByte();
        }

        public int compareTo(Day other) {
            return Arrays.compare(new int[] {other.year, other.month, other.day}, new int[] {year, month, day});
        }

        public int hashCode() {
            return year * 1_500_007 + month * 163 + day;
        }

        public String toString() {
            return day + "/" + month + "/" + year;
        }
    }
}
