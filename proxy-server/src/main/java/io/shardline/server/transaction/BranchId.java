package io.shardline.server.transaction;

import java.util.Optional;
import java.util.regex.Pattern;

/** The id of one XA branch. Its qualifier, a stored format, is the id of the connection that ran it, in decimal. */
record BranchId(Xid xid, long threadId) {
    private static final Pattern QUALIFIER = Pattern.compile("[1-9][0-9]{0,9}");

    /** Empty for another program's branch. */
    static Optional<BranchId> parse(String global, String qualifier) {
        return Xid.parse(global)
                .filter(xid -> QUALIFIER.matcher(qualifier).matches())
                .map(xid -> new BranchId(xid, Long.parseLong(qualifier)));
    }

    /** The arguments of an XA statement. */
    String sql() {
        return "'" + xid.text() + "', '" + threadId + "'";
    }

    String ownerLock() {
        return xid.ownerLock(threadId);
    }
}
