import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs the NUL-separated statements of one file on Hive, and writes a line of JSON for each. */
public class AskHive {
  public static void main(String[] files) throws Exception {
    HiveConf conf = new HiveConf(SessionState.class);
    SessionState.start(conf);
    ObjectMapper json = new ObjectMapper();
    try (PrintWriter out = new PrintWriter(files[1], "UTF-8")) {
      for (String statement : Files.readString(Paths.get(files[0])).split("\0")) {
        out.println(json.writeValueAsString(answer(conf, statement)));
        out.flush();
      }
    }
    System.exit(0);
  }

  /** Like HDFS, lists a folder by name and never renames one file over another. */
  public static class SortedFiles extends LocalFileSystem {
    public SortedFiles() {
      super(
          new RawLocalFileSystem() {
            @Override
            public FileStatus[] listStatus(Path folder) throws IOException {
              FileStatus[] files = super.listStatus(folder);
              Arrays.sort(files);
              return files;
            }
          });
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
      return !isFile(to) && super.rename(from, to);
    }
  }

  static Map<String, Object> answer(HiveConf conf, String statement) {
    Map<String, Object> answer = new TreeMap<>();
    if (statement.startsWith("SET ")) {
      String[] setting = statement.substring(4).split("=", 2);
      conf.set(setting[0].trim(), setting[1].trim());
      return answer;
    }
    Driver driver = new Driver(conf);
    try {
      CommandProcessorResponse response = driver.run(statement);
      if (response.getResponseCode() != 0) {
        return Map.of("error", response.getErrorMessage());
      }
      if (driver.getSchema() != null && driver.getSchema().isSetFieldSchemas()) {
        List<String> columns = new ArrayList<>();
        driver.getSchema().getFieldSchemas().forEach(f -> columns.add(f.getName() + " " + f.getType()));
        List<String> rows = new ArrayList<>();
        while (driver.getResults(rows)) {}
        answer.put("columns", columns);
        answer.put("rows", rows);
      }
      return answer;
    } catch (Exception | LinkageError error) {
      return Map.of("error", error.toString());
    } finally {
      driver.close();
    }
  }
}
