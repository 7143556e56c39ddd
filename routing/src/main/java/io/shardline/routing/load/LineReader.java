package io.shardline.routing.load;

import io.shardline.protocol.CharacterSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts a file into lines and fields as a server does, while the file arrives in parts of any size. */
final class LineReader {
    private static final int END = -1;
    /** Equals no byte, and not {@link #END}. */
    private static final int NONE = -2;

    private static final byte[] NULL_WORD = {'N', 'U', 'L', 'L'};

    private final FileFormat format;
    private final CharacterSet charset;
    private final boolean[] bytewise;
    private final int enclosure;
    private final int escape;
    private final byte[] fieldEnd;
    private final byte[] lineEnd;

    private byte[] data = {};
    private int at;
    /** Where the first line starts that has not been handed out. */
    private int lineStart;

    private boolean complete;
    /** Whether the line being read goes on in a part that has not arrived. */
    private boolean starved;

    private long toIgnore;
    private boolean awaitsPrefix = true;
    private boolean lineEnded;
    private byte[] value = new byte[256];
    private int length;

    /** @param bytewise for each field to take from a line, whether it is read as bytes and not as characters */
    LineReader(FileFormat format, CharacterSet charset, boolean[] bytewise) {
        this.format = format;
        this.charset = charset;
        this.bytewise = bytewise;
        this.enclosure = first(format.enclosure());
        this.escape = first(format.escape());
        this.fieldEnd = format.fieldEnd();
        // Where the two are alike, a server counts fields and has no lines.
        this.lineEnd = Arrays.equals(fieldEnd, format.lineEnd()) ? new byte[0] : format.lineEnd();
        this.toIgnore = format.ignoredLines();
    }

    private static int first(byte[] text) {
        return text.length == 0 ? NONE : text[0] & 0xFF;
    }

    /** @param part empty at the end of the file */
    void add(byte[] part) {
        int kept = pendingBytes();
        data = Arrays.copyOfRange(data, lineStart, data.length + part.length);
        System.arraycopy(part, 0, data, kept, part.length);
        lineStart = 0;
        complete = part.length == 0;
    }

    int pendingBytes() {
        return data.length - lineStart;
    }

    boolean isComplete() {
        return complete;
    }

    /** The next line; null if there is none, or it has not arrived in full. */
    @Nullable
    Line next() {
        at = lineStart;
        starved = false;
        while (toIgnore > 0 && at < data.length) {
            ignoreLine();
            if (starved) {
                return null;
            }
            lineStart = at;
            toIgnore--;
            awaitsPrefix = ignoresByLineEnd();
        }
        List<byte @Nullable []> fields = readFields();
        boolean overlong = !lineEnded && skipRestOfLine();
        if (starved) {
            return null;
        }
        lineStart = at;
        awaitsPrefix = true;
        return fields.isEmpty() ? null : new Line(fields, overlong);
    }

    /** As on a server, an enclosure does not hide a line's end from IGNORE. */
    private void ignoreLine() {
        if (ignoresByLineEnd()) {
            skipRestOfLine();
        } else {
            readFields();
        }
    }

    /** Otherwise IGNORE counts fields, and a server then takes the next row without looking for its prefix. */
    private boolean ignoresByLineEnd() {
        return fieldEnd.length > 0 && format.lineEnd().length > 0;
    }

    private List<byte @Nullable []> readFields() {
        while (awaitsPrefix && format.linePrefix().length > 0 && peek() != END && !accept(format.linePrefix())) {
            at++;
            lineStart = starved ? lineStart : at;
        }
        List<byte @Nullable []> fields = new ArrayList<>(bytewise.length);
        lineEnded = false;
        while (!lineEnded && fields.size() < bytewise.length && peek() != END) {
            fields.add(readField(bytewise[fields.size()]));
        }
        return fields;
    }

    private byte @Nullable [] readField(boolean asBytes) {
        length = 0;
        boolean enclosed = peek() == enclosure;
        if (enclosed) {
            append(data[at++]);
        }
        boolean escapedN = false;
        for (int next = peek(); next != END; next = peek()) {
            if (next == escape && (escape != enclosure || peek(1) == escape || peek(1) == END)) {
                escapedN |= peek(1) == 'N';
                appendEscaped();
            } else if (!enclosed && acceptEnd(next)) {
                return isNull(escapedN) ? null : Arrays.copyOf(value, length);
            } else if (enclosed && next == enclosure) {
                at++;
                if (peek() == enclosure) {
                    at++;
                } else if (peek() == END || acceptEnd(peek())) {
                    return escapedN && length == 2 ? null : Arrays.copyOfRange(value, 1, length);
                }
                append((byte) next);
            } else {
                for (int bytes = asBytes ? 1 : characterLength(); bytes > 0; bytes--) {
                    append(data[at++]);
                }
            }
        }
        // An enclosure that is never closed is part of the value.
        return isNull(escapedN) ? null : Arrays.copyOf(value, length);
    }

    private boolean isNull(boolean escapedN) {
        return (escapedN && length == 1)
                || (enclosure != NONE && Arrays.equals(value, 0, length, NULL_WORD, 0, NULL_WORD.length));
    }

    private void appendEscaped() {
        at++;
        int escaped = peek() == END ? escape : data[at++];
        append(
                switch (escaped) {
                    case 'n' -> (byte) '\n';
                    case 't' -> (byte) '\t';
                    case 'r' -> (byte) '\r';
                    case 'b' -> (byte) '\b';
                    case '0' -> (byte) 0;
                    case 'Z' -> (byte) 0x1A;
                    default -> (byte) escaped;
                });
    }

    /** Passes the end of a line or of a field, if one starts with the next byte. */
    private boolean acceptEnd(int next) {
        lineEnded = next == first(lineEnd) && accept(lineEnd);
        return lineEnded || (next == first(fieldEnd) && accept(fieldEnd));
    }

    /** Returns whether that lost anything. A server does not count what it loses of an unfinished last line. */
    private boolean skipRestOfLine() {
        int from = at;
        while (lineEnd.length > 0 && peek() != END) {
            if (peek() == escape) {
                at += peek(1) == END ? 1 : 2;
            } else if (accept(lineEnd)) {
                return at - from > lineEnd.length;
            } else {
                at += characterLength();
            }
        }
        return false;
    }

    /** The later bytes of a character are no separators, whatever they look like. */
    private int characterLength() {
        if (data[at] >= 0 || charset.isSingleByte()) {
            return 1;
        }
        int lead = peek();
        if (charset.isUtf8()) {
            int expected = Integer.numberOfLeadingZeros(~lead << 24);
            int found = 1;
            while (found < expected && peek(found) >> 6 == 0b10) {
                found++;
            }
            return found == expected ? found : 1;
        }
        boolean euc = charset == CharacterSet.GB2312 || charset == CharacterSet.UJIS || charset == CharacterSet.EUCKR;
        return peek(1) != END && (euc ? lead > 0xA0 && peek(1) > 0xA0 : charset.isPairAt(data, at)) ? 2 : 1;
    }

    private boolean accept(byte[] text) {
        for (int i = 0; i < text.length; i++) {
            if (peek(i) != (text[i] & 0xFF)) {
                return false;
            }
        }
        at += text.length;
        return true;
    }

    private int peek() {
        return peek(0);
    }

    private int peek(int ahead) {
        if (at + ahead < data.length) {
            return data[at + ahead] & 0xFF;
        }
        starved = !complete;
        return END;
    }

    private void append(byte next) {
        if (length == value.length) {
            value = Arrays.copyOf(value, 2 * length);
        }
        value[length++] = next;
    }
}
