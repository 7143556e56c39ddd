package io.shardline.catalog.move;

/** A logical table whose rows or index entries a move concerns. */
public record MovingTable(String database, String name) {
    @Override
    public String toString() {
        return database + "." + name;
    }
}
