package io.shardline.server.id;

import java.util.ArrayDeque;
import java.util.Deque;

/** The ids that a proxy has been granted and not yet issued, in ascending blocks. Not thread-safe. */
final class IdBlocks {
    /** Ids start at 1. */
    static final long NONE = 0;

    private static final class Block {
        long next;
        long end;

        Block(long next, long end) {
            this.next = next;
            this.end = end;
        }
    }

    private final Deque<Block> blocks = new ArrayDeque<>();

    /** Adds {@code first} up to but excluding {@code end}. A block that continues the last one leaves no gap. */
    void add(long first, long end) {
        if (first >= end) {
            return;
        }
        if (!blocks.isEmpty() && blocks.getLast().end == first) {
            blocks.getLast().end = end;
        } else {
            blocks.addLast(new Block(first, end));
        }
    }

    /** The first of {@code count} consecutive ids, or {@link #NONE}. Ids that are passed over are never issued. */
    long take(int count) {
        for (Block block : blocks) {
            if (block.end - block.next >= count) {
                long first = block.next;
                discardThrough(first + count - 1);
                return first;
            }
        }
        return NONE;
    }

    void discardThrough(long id) {
        while (!blocks.isEmpty() && blocks.getFirst().end - 1 <= id) {
            blocks.removeFirst();
        }
        if (!blocks.isEmpty()) {
            blocks.getFirst().next = Math.max(blocks.getFirst().next, id + 1);
        }
    }

    long remaining() {
        long remaining = 0;
        for (Block block : blocks) {
            remaining += block.end - block.next;
        }
        return remaining;
    }

    long longestRun() {
        return blocks.stream().mapToLong(block -> block.end - block.next).max().orElse(0);
    }

    /** Where the unissued ids that run up to {@code end} begin; {@code end} itself if there are none. */
    long startOfTail(long end) {
        return !blocks.isEmpty() && blocks.getLast().end == end ? blocks.getLast().next : end;
    }

    void clear() {
        blocks.clear();
    }
}
