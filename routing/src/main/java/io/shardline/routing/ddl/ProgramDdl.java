package io.shardline.routing.ddl;

import io.shardline.protocol.ErrorCode;
import io.shardline.routing.plan.Route;
import io.shardline.routing.scan.Cursor;

final class ProgramDdl {
    ProgramDdl(Change change, String kind) {}

    Route route(Cursor cursor) {
        throw ErrorCode.UNSUPPORTED.exception("stored programs");
    }
}
