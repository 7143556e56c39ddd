package io.shardline.server.access;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A count under a limit, with a queue in order of arrival. A limit of zero is none. */
public final class Places {
    private final Set<CompletableFuture<Void>> queue = new LinkedHashSet<>();
    private int taken;

    /** Takes a place if one is free and nobody is waiting. */
    public synchronized boolean tryTake(int limit) {
        boolean free = queue.isEmpty() && hasRoom(limit);
        taken += free ? 1 : 0;
        return free;
    }

    /** Completes, on any thread, once the caller has a place. */
    public CompletableFuture<Void> await(int limit) {
        CompletableFuture<Void> ticket = new CompletableFuture<>();
        synchronized (this) {
            queue.add(ticket);
        }
        admit(limit, 0);
        return ticket;
    }

    /** Fails what {@link #await} returned, unless a place is already on its way to it. */
    @SuppressWarnings("CollectionUndefinedEquality") // The future is the waiter's ticket.
    public void withdraw(CompletableFuture<Void> ticket, RuntimeException reason) {
        boolean waiting;
        synchronized (this) {
            waiting = queue.remove(ticket);
        }
        if (waiting) {
            ticket.completeExceptionally(reason);
        }
    }

    public void release(int limit) {
        admit(limit, 1);
    }

    private void admit(int limit, int freed) {
        List<CompletableFuture<Void>> admitted = new ArrayList<>();
        synchronized (this) {
            taken -= freed;
            for (Iterator<CompletableFuture<Void>> first = queue.iterator();
                    first.hasNext() && hasRoom(limit);
                    taken++) {
                admitted.add(first.next());
                first.remove();
            }
        }
        admitted.forEach(ticket -> ticket.complete(null));
    }

    private boolean hasRoom(int limit) {
        return limit == 0 || taken < limit;
    }
}
