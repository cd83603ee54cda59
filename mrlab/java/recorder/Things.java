package mrlab;

import com.google.gson.stream.JsonWriter;
import java.io.*;
import java.lang.reflect.*;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.commons.io.output.StringBuilderWriter;
import org.apache.hadoop.io.*;

/** Keys and values, written as JSON at once, since Hadoop reuses its objects. See values.py. */
class Things extends Column {
    private static final int DEPTH = 8; // of objects within objects, which may form a ring

    /** An object is written as {"#Class field field": [its text, and each field]}. */
    private static final ClassValue<Layout> LAYOUTS = new ClassValue<>() {
        @Override
        protected Layout computeValue(Class<?> type) {
            Set<String> fields = Fields.names(type);
            boolean isBox = type.getPackageName().equals("org.apache.hadoop.io") && fields.equals(Set.of("value"));
            boolean hasText = Arrays.stream(type.getMethods()).anyMatch(method -> method.getName().equals("toString")
                    && method.getParameterCount() == 0 && method.getDeclaringClass() != Object.class);
            return new Layout("#" + type.getName() + " " + String.join(" ", fields), fields, isBox, hasText);
        }
    };

    private record Layout(String label, Set<String> fields, boolean isBox, boolean hasText) {}

    private final StringBuilderWriter text = new StringBuilderWriter();
    private final Object[] outer = new Object[DEPTH]; // the objects around the one being written
    private int complete; // the length of the text, without a thing that an error has cut short
    private JsonWriter json;

    static Things of(Object... things) {
        Things all = new Things();
        Arrays.stream(things).forEach(all::add);
        return all;
    }

    void add(Object thing) {
        text.getBuilder().setLength(complete);
        json = new JsonWriter(text);
        json.setLenient(true); // which allows NaN
        try {
            write(thing, 0);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        complete = text.getBuilder().append(',').length();
        size++;
    }

    @Override
    byte[] bytes() {
        return text.getBuilder().substring(0, complete).getBytes(StandardCharsets.UTF_8);
    }

    private void write(Object thing, int depth) throws IOException {
        if (thing == null || thing instanceof NullWritable) {
            json.nullValue();
        } else if (thing instanceof Text || thing instanceof String) {
            json.value(textOf(thing));
        } else if (thing instanceof Float number) {
            json.beginObject().name("float").value((Number) number).endObject();
        } else if (thing instanceof Number number && thing.getClass().getPackageName().equals("java.lang")) {
            json.value(number);
        } else if (thing instanceof Boolean truth) {
            json.value(truth.booleanValue());
        } else if (thing.getClass() == BytesWritable.class) {
            json.beginObject().name("bytes").value(HexFormat.of().formatHex(((BytesWritable) thing).copyBytes())).endObject();
        } else if (LAYOUTS.get(thing.getClass()).isBox) {
            write(Fields.get(thing, "value"), depth);
        } else if (depth == DEPTH || isOuter(thing, depth)) {
            json.value("...");
        } else {
            outer[depth] = thing;
            writeComposite(thing, depth + 1);
        }
    }

    private boolean isOuter(Object thing, int depth) {
        for (int level = 0; level < depth; level++) {
            if (outer[level] == thing) {
                return true;
            }
        }
        return false;
    }

    private void writeComposite(Object thing, int depth) throws IOException {
        Class<?> type = thing.getClass();
        Layout layout = LAYOUTS.get(type);
        boolean holdsItems = thing instanceof Collection || thing instanceof Map;
        boolean isStudents = type.getClassLoader() instanceof URLClassLoader && !type.isEnum();
        if (type.isArray() || (holdsItems && depth > 1)) {
            writeItems(thing, depth);
        } else if (holdsItems) {
            json.beginObject().name("#" + type.getName() + " items").beginArray().value(layout.hasText ? textOf(thing) : null);
            writeItems(thing, depth);
            json.endArray().endObject();
        } else if (isStudents || thing instanceof Writable) {
            json.beginObject().name(layout.label).beginArray().value(layout.hasText ? textOf(thing) : null);
            for (String name : layout.fields) {
                write(Fields.get(thing, name), depth);
            }
            json.endArray().endObject();
        } else {
            json.value(textOf(thing));
        }
    }

    private void writeItems(Object holder, int depth) throws IOException {
        json.beginArray();
        if (holder instanceof Map<?, ?> map) {
            for (var entry : map.entrySet()) {
                writeItems(new Object[] {entry.getKey(), entry.getValue()}, depth);
            }
        } else {
            Object items = holder instanceof Collection<?> collection ? collection.toArray() : holder;
            for (int i = 0; i < Array.getLength(items); i++) {
                write(Array.get(items, i), depth);
            }
        }
        json.endArray();
    }

    /** Hadoop itself might never call toString, so a mistake in it must not fail the job. */
    private static String textOf(Object thing) {
        try {
            return thing.toString();
        } catch (RuntimeException | StackOverflowError error) {
            return null;
        }
    }
}
