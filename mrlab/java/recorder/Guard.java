package mrlab;

import java.io.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;

/** Asks mrlab/java/guard.py before a job touches anything outside the scratch folder. */
public class Guard {
    /** This is no exception, so that a student's catch block does not hide it. */
    static class ExitInTask extends Error {}

    /** Returns the file on this computer that a job's path stands for. */
    static File locate(Path path) {
        File file = new File(path.toUri().getPath()).getAbsoluteFile();
        if (file.toPath().startsWith(Server.SCRATCH.toPath())) {
            return file;
        }
        return Driver.current.located.computeIfAbsent(file,
                unknown -> new File(Server.ask(String.class, "locate", file.getPath(), path.toString())));
    }

    /** The action is "change", "write" or "destroy". */
    static void check(String action, File file) throws IOException {
        if (!file.getCanonicalFile().toPath().startsWith(Server.SCRATCH.toPath())) {
            Server.ask(Object.class, action, file.getPath());
        }
    }

    // A student's calls are sent to the methods below: see mrlab/java/redirects.py.

    public static void exit(int status) {
        if (TaskRecord.current != null) {
            throw new ExitInTask();
        }
        Driver.current.exit(status);
    }

    /** Returns `first`, so that a constructor can call this in its super(...). */
    public static <T> T before(T first, String method, String... arguments) {
        Server.ask(Object.class, "call", method, arguments);
        return first;
    }

    /** Returns the command to start. That for `hadoop fs` only repeats what Hadoop's shell did here. */
    public static String[] command(String[] words, File folder) throws Exception {
        String[] forShell = Server.ask(String[].class, "command", words, folder == null ? "" : folder.getPath());
        if (forShell == null) {
            return words;
        }
        File printed = File.createTempFile("shell", null);
        PrintStream console = System.out;
        try (PrintStream out = new PrintStream(printed)) {
            System.setOut(out);
            int status = new FsShell(new Configuration()).run(forShell);
            return new String[] {"sh", "-c", "cat \"$0\"; exit " + (status & 0xff), printed.getPath()};
        } finally {
            System.setOut(console);
        }
    }
}
