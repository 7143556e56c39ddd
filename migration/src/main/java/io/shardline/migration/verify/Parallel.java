package io.shardline.migration.verify;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Works through items on several threads, in their order. After a failure no further item is begun. */
public final class Parallel {
    public interface Work<T> {
        void on(T item) throws SQLException, InterruptedException;
    }

    /** Called by one thread at a time. Gives null from its end on. */
    public interface Items<T> {
        @Nullable
        T next() throws SQLException, InterruptedException;
    }

    private Parallel() {}

    public static <T> void each(List<T> items, int width, Work<T> work) throws SQLException, InterruptedException {
        if (items.size() == 1) {
            work.on(items.get(0));
            return;
        }
        Iterator<T> rest = items.iterator();
        Parallel.<T>drain(() -> rest.hasNext() ? rest.next() : null, Math.min(width, items.size()), work);
    }

    public static <T> void drain(Items<T> items, int width, Work<T> work) throws SQLException, InterruptedException {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        Object turn = new Object();
        Runnable worker = () -> {
            try {
                while (failure.get() == null) {
                    T item;
                    synchronized (turn) {
                        item = items.next();
                    }
                    if (item == null) {
                        return;
                    }
                    work.on(item);
                }
            } catch (SQLException | InterruptedException | RuntimeException | Error e) {
                failure.compareAndSet(null, e);
            }
        };
        List<Thread> threads = new ArrayList<>();
        for (int count = 0; count < width; count++) {
            Thread thread = new Thread(worker, Thread.currentThread().getName() + "-" + count);
            thread.setDaemon(true);
            thread.start();
            threads.add(thread);
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            failure.compareAndSet(null, e);
            threads.forEach(Thread::interrupt);
            // No statement of a repair may outlive the call.
            threads.forEach(Uninterruptibles::joinUninterruptibly);
            throw e;
        }
        Throwable first = failure.get();
        if (first != null) {
            Throwables.throwIfInstanceOf(first, SQLException.class);
            Throwables.throwIfUnchecked(first);
            throw (InterruptedException) first;
        }
    }
}
