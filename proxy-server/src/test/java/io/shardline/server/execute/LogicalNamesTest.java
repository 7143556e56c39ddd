package io.shardline.server.execute;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardline.routing.plan.ShardStatement;
import io.shardline.routing.schema.Shard;
import java.util.List;
import org.junit.jupiter.api.Test;

class LogicalNamesTest {
    @Test
    void aMissingPrivilegeNamesTheLogicalDatabase() {
        ShardStatement statement = new ShardStatement(
                new Shard("shop", "s0", "db0", "shop_0"), new byte[0], List.of(), ShardStatement.NO_KEY, true);
        assertThat(LogicalNames.in("Access denied to database 'shop_0'", statement))
                .isEqualTo("Access denied to database 'shop'");
    }
}
