package io.shardline.config;

import java.util.BitSet;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * YAML allows a tab wherever it does not indent, as before a comment or at the end of a line, but SnakeYAML does not.
 * Its scanner peeks at such a tab as a space. It copies values by other calls, so they keep their tabs.
 */
final class SeparatingTabs extends StreamReader {
    /** By code point, as the reader counts. */
    private final BitSet separating = new BitSet();

    SeparatingTabs(String text) {
        super(text);
        int[] points = text.indexOf('\t') < 0 ? new int[0] : text.codePoints().toArray();
        int lineStart = 0;
        boolean indenting = true;
        for (int at = 0; at < points.length; at++) {
            int point = points[at];
            if (point == '\t') {
                // A backslash and a space would be an escape for the space.
                separating.set(at, at == 0 || points[at - 1] != '\\');
            } else if (point == '\n' || point == '\r') {
                lineStart = at + 1;
                indenting = true;
            } else if (indenting && point != ' ') {
                indenting = false;
                if (point != '#') {
                    separating.clear(lineStart, at);
                }
            }
        }
    }

    @Override
    public int peek() {
        return peek(0);
    }

    @Override
    public int peek(int ahead) {
        int point = super.peek(ahead);
        return point == '\t' && separating.get(getIndex() + ahead) ? ' ' : point;
    }
}
