package io.shardline.migration.reshard;

/** Tells the operator which command comes next. */
final class Advice {
    private Advice() {}

    /** After a runner has done what it was asked. */
    static void give(Situation situation, Console console) {
        Situation.Open open = situation.open();
        if (open == null) {
            console.say(
                    situation.rolledBack()
                            ? "The rollback is complete."
                            : "The reshard is finished: it keeps no old tables.");
        } else if (open.isCommitted()) {
            console.say(
                    "The reshard is done. The old tables are kept, and DDL on the moved tables is refused, until one of:\n  "
                            + console.command("finish") + "\n  " + console.command("rollback"));
        } else {
            console.say("Go on with '" + console.command("cutover") + "', or give up with '" + console.command("cancel")
                    + "'.");
        }
    }

    /** Refuses a command for which this move has to end first. */
    static ReshardException inTheWay(Situation.Open open, Console console) {
        if (!open.isCommitted()) {
            return new ReshardException("a " + open.kind() + " is under way and has not cut over; complete it with '"
                    + console.command("resume") + "', or give it up with '" + console.command("cancel") + "'");
        }
        return new ReshardException("the last " + open.kind()
                + " has cut over and still keeps its old tables; drop them with '" + console.command("finish")
                + (open.isRollback() ? "'" : "', or return to them with '" + console.command("rollback") + "'"));
    }
}
