package io.shardline.server.catalog;

/** A logical table. */
record TableName(String database, String table) {
    @Override
    public String toString() {
        return database + "." + table;
    }
}
