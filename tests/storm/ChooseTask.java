import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Scanner;

/** Reads "TASKS FIELD..." lines, and prints the task that Storm's fields grouping would choose. */
public class ChooseTask {
    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) {
            String[] words = input.nextLine().split(" ");
            Object[] values = Arrays.stream(words).skip(1).map(ChooseTask::parse).toArray();
            System.out.println(Math.floorMod(Arrays.deepHashCode(values), Integer.parseInt(words[0])));
        }
    }

    static Object parse(String word) {
        String rest = word.substring(1);
        return switch (word.charAt(0)) {
            case 'S' -> new String(HexFormat.of().parseHex(rest), StandardCharsets.UTF_8);
            case 'B' -> HexFormat.of().parseHex(rest);
            case 'L' -> Long.valueOf(rest);
            case 'I' -> Integer.valueOf(rest);
            case 'D' -> Double.longBitsToDouble(HexFormat.fromHexDigitsToLong(rest));
            case 'F' -> Float.intBitsToFloat(HexFormat.fromHexDigits(rest));
            case 'Z' -> Boolean.valueOf(rest);
            case 'T' -> Arrays.stream(rest.split(",")).map(ChooseTask::parse).toList();
            default -> null;
        };
    }
}
