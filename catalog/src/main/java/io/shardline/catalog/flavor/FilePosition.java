package io.shardline.catalog.flavor;

/** An offset in one of a primary's numbered log files. */
public record FilePosition(String baseName, long fileNumber, long offset) implements LogPosition {
    /** Takes a name such as {@code binlog.000012}; it is empty on a replica that has applied nothing yet. */
    public static FilePosition of(String file, long offset) {
        int dot = file.lastIndexOf('.');
        return dot < 0
                ? new FilePosition(file, 0, offset)
                : new FilePosition(file.substring(0, dot), Long.parseLong(file.substring(dot + 1)), offset);
    }

    @Override
    public boolean covers(LogPosition other) {
        return other instanceof FilePosition wanted
                && baseName.equals(wanted.baseName)
                && (fileNumber == wanted.fileNumber ? offset >= wanted.offset : fileNumber > wanted.fileNumber);
    }
}
