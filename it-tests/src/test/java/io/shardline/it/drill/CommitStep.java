package io.shardline.it.drill;

/** A moment in a commit across servers, told by the statement that is just about to reach a server, or just has. */
enum CommitStep {
    BEFORE_DECISION_ROW("before the decision row is inserted", CommitStep.DECISION_ROW, false),
    BEFORE_PREPARE("before XA PREPARE", "XA PREPARE", false),
    AFTER_PREPARE("with XA PREPARE unanswered", "XA PREPARE", true),
    BEFORE_DECISION("before the deciding COMMIT", CommitStep.COMMIT, false),
    AFTER_DECISION("with the deciding COMMIT unanswered", CommitStep.COMMIT, true),
    BEFORE_XA_COMMIT("before XA COMMIT", "XA COMMIT", false),
    AFTER_XA_COMMIT("with XA COMMIT unanswered", "XA COMMIT", true);

    private static final String DECISION_ROW = "INSERT INTO _shardline.decisions";

    /** With the command byte, which tells it from XA COMMIT. */
    private static final String COMMIT = "\3COMMIT";

    private final String description;
    private final String statement;
    private final boolean delivered;

    CommitStep(String description, String statement, boolean delivered) {
        this.description = description;
        this.statement = statement;
        this.delivered = delivered;
    }

    /** Whether a backend connection that sends these bytes, after those, is at this step. */
    boolean isReachedBy(String bytes, String previous) {
        return bytes.contains(statement) && (!statement.equals(COMMIT) || previous.contains(DECISION_ROW));
    }

    /** Whether the server gets the statement. The proxy never gets a reply. */
    boolean delivered() {
        return delivered;
    }

    @Override
    public String toString() {
        return description;
    }
}
