package mrlab;

import java.io.*;
import java.lang.reflect.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Cluster;
import org.apache.hadoop.security.UserGroupInformation;

/** A request to run a student's main method. mrlab/java/request.py says what each field means. */
class Driver {
    static volatile Driver current = new Driver();

    String[] classpath;
    String main;
    String[] args;

    boolean record;
    long pairLimit;
    int onlyJob;
    String input;
    Map<String, String> conf = Map.of();
    String settingsToSend; // a pattern for the names of those that Python reads

    boolean sharedStatics;
    boolean freshObjects;
    boolean repeatableValues;
    boolean checkWritables;
    boolean reversedShuffle;
    boolean watchVariables;
    List<String[]> statics; // each a class and a field

    transient int jobs; // how many it has submitted
    transient ClassLoader loader;
    final transient Map<File, File> located = new ConcurrentHashMap<>(); // see Guard.locate
    private final transient CompletableFuture<Map<String, Object>> end = new CompletableFuture<>();

    static void loadHadoop() {
        String user = System.getProperty("user.name");
        UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser(user));
        try {
            new Cluster(new JobConf()).getFileSystem();
        } catch (IOException | InterruptedException error) {
            throw new IllegalStateException(error);
        }
    }

    Object run() throws Exception {
        current = this;
        FileSystem.closeAll(); // forget the last driver's working directory
        System.setIn(new Keyboard());
        loader = newLoader();
        Thread thread = new Thread(this::callMain, "main");
        thread.setContextClassLoader(loader);
        thread.setUncaughtExceptionHandler((ended, error) -> end.completeExceptionally(error));
        thread.start();
        Map<String, Object> result = new HashMap<>(end.get());
        result.put("isCrowded", isCrowded());
        System.out.flush();
        System.err.flush();
        return result;
    }

    /** A driver that has called System.exit stays parked, with all that it holds. That adds up. */
    private static boolean isCrowded() {
        Runtime heap = Runtime.getRuntime();
        if (heap.totalMemory() - heap.freeMemory() < 0.6 * heap.maxMemory()) {
            return false;
        }
        System.gc();
        return heap.totalMemory() - heap.freeMemory() > 0.2 * heap.maxMemory();
    }

    /** Each loader makes the student's classes anew, so each has its own static fields. */
    URLClassLoader newLoader() throws IOException {
        URL[] urls = new URL[classpath.length];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(classpath[i]).toURI().toURL();
        }
        return new URLClassLoader(urls, Driver.class.getClassLoader());
    }

    /** Reads the static fields that Python asks about, as one loader's classes have them. */
    List<Object> readStatics(ClassLoader loader) {
        List<Object> values = new ArrayList<>();
        for (String[] name : statics) {
            try {
                Field field = Class.forName(name[0], true, loader).getDeclaredField(name[1]);
                field.setAccessible(true);
                values.add(field.get(null));
            } catch (ReflectiveOperationException | LinkageError unusable) {
                values.add(null);
            }
        }
        return values;
    }

    Things describeStatics(ClassLoader loader) {
        return Things.of(readStatics(loader).toArray());
    }

    /** System.in, for a driver that asks questions. Python sends a line when one is needed. */
    private static class Keyboard extends InputStream {
        private InputStream line = nullInputStream();

        @Override
        public int read() throws IOException {
            return unread().read();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return unread().read(into, offset, length);
        }

        private InputStream unread() throws IOException {
            if (line.available() == 0) {
                line = new ByteArrayInputStream(Server.ask(String.class, "line").getBytes());
            }
            return line;
        }
    }

    private void callMain() {
        try {
            Method method = Class.forName(main, true, loader).getMethod("main", String[].class);
            method.setAccessible(true);
            method.invoke(null, (Object) args);
            end.complete(Map.of("status", 0));
        } catch (Throwable error) {
            Server.spare = null;
            Throwable cause = error instanceof InvocationTargetException ? error.getCause() : error;
            end.complete(Map.of("status", 1, "failure", Server.describe(cause)));
        }
    }

    /** Ends the driver as System.exit would: not even a finally block runs. The JVM stays. */
    void exit(int status) {
        end.complete(Map.of("status", status));
        while (true) {
            LockSupport.park();
        }
    }
}
