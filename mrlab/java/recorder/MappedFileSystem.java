package mrlab;

import java.io.*;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;

/** Every file system that a job can name. Guard says where a path lies, and what may be destroyed. */
public class MappedFileSystem extends LocalFileSystem {
    public MappedFileSystem() {
        super(new Raw());
        setVerifyChecksum(false); // a file that has been edited since Hadoop wrote it is still an input
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        Guard.check("destroy", pathToFile(path));
        return super.delete(path, recursive);
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        checkRename(pathToFile(from), pathToFile(to));
        return super.rename(from, to);
    }

    /** Onto a folder that is there already, Hadoop moves the file into it. */
    private static void checkRename(File from, File to) throws IOException {
        Guard.check("change", from);
        Guard.check("write", to.isDirectory() ? new File(to, from.getName()) : to);
    }

    /** Hadoop's own would move the file away, to a folder of bad files. */
    @Override
    public boolean reportChecksumFailure(Path path, FSDataInputStream in, long at, FSDataInputStream sums, long sumsAt) {
        return false;
    }

    /** The same files, for a driver that uses Hadoop's other interface, FileContext. */
    public static class ForFileContext extends DelegateToFileSystem {
        public ForFileContext(URI name, Configuration conf) throws IOException, URISyntaxException {
            super(name, new MappedFileSystem(), conf, name.getScheme(), false);
        }

        @Override
        public void checkPath(Path path) {}
    }

    private static class Raw extends RawLocalFileSystem {
        private URI uri;

        @Override
        public void initialize(URI name, Configuration conf) throws IOException {
            super.initialize(name, conf);
            uri = name.getAuthority() == null ? URI.create(name.getScheme() + ":///") : name.resolve("/");
        }

        @Override
        public URI getUri() {
            return uri == null ? super.getUri() : uri;
        }

        /** On a cluster the default file system is HDFS, so any of these takes any path. */
        @Override
        protected void checkPath(Path path) {}

        @Override
        public File pathToFile(Path path) {
            return Guard.locate(makeQualified(path));
        }

        @Override
        public boolean delete(Path path, boolean recursive) throws IOException {
            Guard.check("destroy", pathToFile(path));
            return super.delete(path, recursive);
        }

        @Override
        public boolean rename(Path from, Path to) throws IOException {
            checkRename(pathToFile(from), pathToFile(to));
            return super.rename(from, to);
        }

        @Override
        public boolean truncate(Path path, long length) throws IOException {
            Guard.check("write", pathToFile(path));
            return super.truncate(path, length);
        }

        /** A file keeps the name by which the job knows it, wherever it lies. */
        @Override
        public FileStatus getFileStatus(Path path) throws IOException {
            File file = pathToFile(path);
            if (!file.exists()) {
                throw new FileNotFoundException("File " + path + " does not exist");
            }
            String user = System.getProperty("user.name");
            return new FileStatus(file.length(), file.isDirectory(), 1, getDefaultBlockSize(path), file.lastModified(),
                    0, FsPermission.createImmutable((short) 0700), user, user, makeQualified(path));
        }

        /** In order of name, as on HDFS. */
        @Override
        public FileStatus[] listStatus(Path path) throws IOException {
            FileStatus[] files = super.listStatus(path);
            Arrays.sort(files);
            return files;
        }

        @Override
        protected OutputStream createOutputStreamWithMode(Path path, boolean append, FsPermission permission) throws IOException {
            Guard.check("write", pathToFile(path));
            pathToFile(path).getParentFile().mkdirs(); // a path may be under the root while its parent is not
            return super.createOutputStreamWithMode(path, append, permission);
        }

        @Override
        protected boolean mkOneDirWithMode(Path path, File folder, FsPermission permission) throws IOException {
            if (!folder.exists()) {
                Guard.check("change", folder);
            }
            return folder.mkdirs();
        }

        /** Hadoop would start a chmod process for every file, which takes most of a small job's time. */
        @Override
        public void setPermission(Path path, FsPermission permission) {}
    }
}
