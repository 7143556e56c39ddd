package io.shardline.routing.insert;

import io.shardline.routing.plan.Changed;
import io.shardline.routing.plan.Route;
import io.shardline.routing.transfer.Counts;

/** Adds up the reply to an INSERT that runs as several writes. */
final class InsertTally {
    private long records;
    private long affected;
    private long duplicates;
    private long insertId;
    private long generatedId;

    void add(int rows, Changed changed) {
        add(rows, changed.affectedRows(), Counts.of(changed.info())[1]);
        insertId = changed.insertId() == 0 ? insertId : changed.insertId();
        generatedId = generatedId == 0 ? changed.generatedId() : generatedId;
    }

    void add(int rows, long affectedRows, long duplicateRows) {
        records += rows;
        affected += affectedRows;
        duplicates += duplicateRows;
    }

    void updated(long id) {
        insertId = id;
    }

    /** Where matched rows count, only the duplicates that changed add a second affected row. */
    void countOnlyChangedDuplicates() {
        duplicates = affected - records;
    }

    long records() {
        return records;
    }

    Route done(Portion portion) {
        return new Route.Done(
                affected,
                generatedId == 0 ? insertId : generatedId,
                generatedId,
                warnings -> portion.many() ? Counts.ofInsert(records, duplicates, warnings) : "");
    }
}
