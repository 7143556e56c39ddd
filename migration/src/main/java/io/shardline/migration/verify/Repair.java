package io.shardline.migration.verify;

import java.io.PrintWriter;

/** What is done about rows that differ. Only the target is ever written. */
public sealed interface Repair {
    Repair NONE = new None();
    Repair APPLY = new Apply();

    record None() implements Repair {}

    record Apply() implements Repair {}

    /** Prints the statements, and runs none. */
    record DryRun(PrintWriter script) implements Repair {}
}
