package io.shardline.server.admin;

import static io.shardline.server.admin.Column.text;

import io.shardline.routing.scan.Cursor;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table of all views. */
final class Views {
    private static final View<View<?>> HELP = View.of(
            "HELP",
            "This list. Each takes LIKE or WHERE, ORDER BY and LIMIT",
            sources -> Views.ALL,
            List.of(text("Statement", view -> "SHOW " + view.name()), text("Description", View::description)));

    static final List<View<?>> ALL = List.of(
            ClusterViews.SHARDS,
            ClusterViews.SERVERS,
            ClusterViews.POOLS,
            ClusterViews.PROXIES,
            ClusterViews.IN_DOUBT,
            Jobs.VIEW,
            WorkloadViews.CLIENTS,
            WorkloadViews.TOP_STATEMENTS,
            WorkloadViews.HOT_KEYS,
            WorkloadViews.SLOW_QUERIES,
            StorageViews.TABLE_SIZES,
            StorageViews.SKEW,
            StorageViews.DISKS,
            DerivedViews.TABLES,
            DerivedViews.LINEAGE,
            QualityView.CHECKS,
            HELP);

    /** Those that hold no values of rows, and no names or addresses of clients. */
    static final List<View<?>> ON_STATUS_PAGE = List.of(
            ClusterViews.SHARDS,
            ClusterViews.SERVERS,
            ClusterViews.POOLS,
            ClusterViews.PROXIES,
            ClusterViews.IN_DOUBT,
            Jobs.VIEW,
            WorkloadViews.TOP_STATEMENTS,
            DerivedViews.TABLES,
            DerivedViews.LINEAGE,
            QualityView.CHECKS,
            StorageViews.SKEW,
            StorageViews.DISKS);

    private Views() {}

    /** Passes the name of a view, if one comes next. */
    static @Nullable View<?> accept(Cursor cursor) {
        for (View<?> view : ALL) {
            if (cursor.accept(view.name().replace("-", " - ").split(" ", -1))) {
                return view;
            }
        }
        return null;
    }
}
