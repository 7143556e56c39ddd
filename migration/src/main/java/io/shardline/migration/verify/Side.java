package io.shardline.migration.verify;

enum Side {
    SOURCE,
    TARGET;

    <T> T of(T source, T target) {
        return this == SOURCE ? source : target;
    }

    Side other() {
        return of(TARGET, SOURCE);
    }

    @Override
    public String toString() {
        return of("source", "target");
    }
}
