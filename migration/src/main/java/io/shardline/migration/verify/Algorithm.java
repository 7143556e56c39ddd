package io.shardline.migration.verify;

/** The digest of a row. Digests are added up: under XOR, equal rows would cancel, and so would equal changes of a CRC. */
public enum Algorithm {
    SHA256("SHA-256", "CAST(CONV(LEFT(SHA2(%s, 256), 16), 16, 10) AS UNSIGNED)"),
    MD5("MD5", "CAST(CONV(LEFT(MD5(%s), 16), 16, 10) AS UNSIGNED)"),
    CRC32("CRC32", "CRC32(%s)");

    private final String title;
    private final String sql;

    Algorithm(String title, String sql) {
        this.title = title;
        this.sql = sql;
    }

    public String title() {
        return title;
    }

    /** An unsigned number of up to 64 bits. */
    String of(String bytes) {
        return sql.formatted(bytes);
    }
}
