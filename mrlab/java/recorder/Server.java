package mrlab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.*;
import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.hadoop.fs.FileUtil;

/** Takes requests from Python, and sends events and questions back. Each is one line of JSON. */
public class Server {
    /** The one folder in which a job may do anything. It goes when this process does. */
    static final File SCRATCH = new File(System.getProperty("mrlab.scratch"));

    private static final Gson JSON = new GsonBuilder()
            .serializeNulls()
            .registerTypeHierarchyAdapter(Column.class, (JsonSerializer<Column>) Column::toFile)
            .create();
    private static final OutputStream TO_PYTHON = new FileOutputStream(FileDescriptor.out);
    private static final BlockingQueue<String> REQUESTS = new LinkedBlockingQueue<>();
    private static final int MOST_CAUSES = 8; // of an exception, which may form a ring
    private static volatile CompletableFuture<String> answer;

    /** Memory to let go of when a job fails, in case it has used up all the rest. */
    static volatile byte[] spare;

    /** This is no exception, so that a student's catch block does not hide it. */
    static class Refusal extends Error {}

    public static void main(String[] unused) throws Exception {
        InputStream fromPython = System.in;
        new Thread(() -> listen(fromPython)).start();
        ProcessHandle.current().parent().ifPresent(python -> python.onExit().thenRun(Server::halt));
        org.slf4j.LoggerFactory.getILoggerFactory(); // it warns that it has no logger, so do that unseen
        System.setOut(console("stdout"));
        System.setErr(console("stderr"));
        Future<?> hadoop = CompletableFuture.runAsync(Driver::loadHadoop); // while javac works
        try {
            while (true) {
                JsonObject request = JSON.fromJson(REQUESTS.take(), JsonObject.class);
                if (request.has("sources")) {
                    send("done", JSON.fromJson(request, Compiler.class).compile());
                    continue;
                }
                hadoop.get();
                spare = spare == null ? new byte[1 << 23] : spare;
                send("done", request.has("main") ? JSON.fromJson(request, Driver.class).run() : "ready");
            }
        } catch (Throwable error) {
            send("crash", describe(error));
            halt();
        }
    }

    /** A child process may print here too, so an event starts with a character of its own. */
    static void send(String event, Object content) {
        synchronized (TO_PYTHON) {
            try {
                TO_PYTHON.write(("\036" + JSON.toJson(List.of(event, content)) + "\n").getBytes(UTF_8));
            } catch (Throwable error) { // Python has gone, or there is no memory to tell it anything
                halt();
            }
        }
    }

    /** Waits for what mrlab/java/driver.py decides. It answers a list of one, or refuses. */
    static synchronized <T> T ask(Class<T> type, Object... question) {
        answer = new CompletableFuture<>();
        send("question", question);
        JsonArray answered = JSON.fromJson(answer.join(), JsonArray.class);
        if (answered.size() == 0) {
            throw new Refusal();
        }
        return JSON.fromJson(answered.get(0), type);
    }

    /** Reads in a thread of its own, so that even a job that never ends stops with Python. */
    private static void listen(InputStream fromPython) {
        try {
            new BufferedReader(new InputStreamReader(fromPython, UTF_8)).lines().forEach(line -> {
                if (line.startsWith("[")) {
                    answer.complete(line);
                } else {
                    REQUESTS.add(line);
                }
            });
        } finally {
            halt();
        }
    }

    private static void halt() {
        try {
            FileUtil.fullyDelete(SCRATCH);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private static PrintStream console(String name) {
        OutputStream sender = new ByteArrayOutputStream() {
            @Override
            public synchronized void flush() {
                if (size() > 0) {
                    send(name, toString(UTF_8));
                    reset();
                }
            }
        };
        return new PrintStream(sender, true, UTF_8);
    }

    /** Describes an exception, then its cause, and so on. */
    static List<Object> describe(Throwable error) {
        List<Object> chain = new ArrayList<>();
        for (Throwable each = error; each != null && chain.size() < MOST_CAUSES; each = each.getCause()) {
            List<Object> frames = new ArrayList<>();
            for (StackTraceElement frame : each.getStackTrace()) {
                frames.add(Arrays.asList(frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber()));
            }
            chain.add(Arrays.asList(each.getClass().getName(), each.getMessage(), frames));
        }
        return chain;
    }
}
