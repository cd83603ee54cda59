package mrlab;

import java.lang.reflect.Method;
import java.util.*;

/** Notes a reducer's variables as it reads its values. Python counts the values that they hold. */
class Variables {
    final Things notes = new Things();
    private transient long given;
    private transient int largestGroup;

    /** A note is dear, so it is made when the values have doubled, and where most may be held. */
    void beforeValue(int givenInGroup, boolean groupEnded) {
        boolean isLargest = groupEnded && givenInGroup > largestGroup;
        boolean isLast = groupEnded && TaskRecord.current.calls.receivedAll;
        if (Long.bitCount(given) <= 1 || isLargest || isLast) {
            notes.add(ofStudentsMethods());
        }
        if (isLargest) {
            largestGroup = givenInGroup;
        }
        if (!groupEnded) {
            given++;
        }
    }

    /** Java shows a running method's variables only through this class, which it does not publish. */
    private static Object[] ofStudentsMethods() {
        List<Object> variables = Driver.current.readStatics(TaskRecord.current.conf.getClassLoader());
        try {
            Class<?> liveFrame = Class.forName("java.lang.LiveStackFrame");
            Method getWalker = liveFrame.getMethod("getStackWalker", Set.class);
            Method getLocals = liveFrame.getMethod("getLocals");
            Method.setAccessible(new Method[] {getWalker, getLocals}, true);
            var walker = (StackWalker) getWalker.invoke(null, Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE));
            for (StackWalker.StackFrame frame : walker.walk(frames -> frames.toList())) {
                if (frame.getDeclaringClass().getClassLoader() == TaskRecord.current.conf.getClassLoader()) {
                    Collections.addAll(variables, (Object[]) getLocals.invoke(frame));
                }
            }
        } catch (ReflectiveOperationException error) {
            throw new IllegalStateException(error);
        }
        return variables.toArray();
    }
}
