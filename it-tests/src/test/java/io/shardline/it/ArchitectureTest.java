package io.shardline.it;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Timer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

/** Holds the directions in which modules and packages depend on each other. */
class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.shardline");

    @Test
    void modulesDependOnlyDownwards() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("protocol")
                .definedBy("io.shardline.protocol..")
                .layer("config")
                .definedBy("io.shardline.config..")
                .layer("routing")
                .definedBy("io.shardline.routing..")
                .layer("catalog")
                .definedBy("io.shardline.catalog..")
                .optionalLayer("migration")
                .definedBy("io.shardline.migration..")
                .layer("server")
                .definedBy("io.shardline.server..")
                .layer("local")
                .definedBy("io.shardline.local..")
                .layer("cli")
                .definedBy("io.shardline.cli..")
                .whereLayer("protocol")
                .mayNotAccessAnyLayer()
                .whereLayer("config")
                .mayNotAccessAnyLayer()
                .whereLayer("routing")
                .mayOnlyAccessLayers("protocol", "config")
                .whereLayer("catalog")
                .mayOnlyAccessLayers("protocol", "config", "routing")
                .whereLayer("server")
                .mayOnlyAccessLayers("protocol", "config", "routing", "catalog")
                .whereLayer("migration")
                .mayOnlyAccessLayers("protocol", "config", "routing", "catalog")
                .whereLayer("local")
                .mayNotAccessAnyLayer()
                .check(MAIN);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.shardline.(**)").should().beFreeOfCycles().check(MAIN);
    }

    @Test
    void routingHasNoSocketsAndNoThreads() {
        noClasses()
                .that()
                .resideInAPackage("io.shardline.routing..")
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "java.net..", "java.nio.channels..", "java.sql..", "io.netty.channel..", "io.etcd..")
                        .or(assignableTo(Thread.class))
                        .or(assignableTo(Timer.class))
                        .or(assignableTo(Executors.class))
                        .or(assignableTo(ExecutorService.class))
                        .or(assignableTo(CompletableFuture.class)))
                .check(MAIN);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(MAIN.stream()
                        .map(JavaClass::getPackage)
                        .distinct()
                        .filter(each -> !each.isAnnotatedWith(NullMarked.class)))
                .isEmpty();
    }
}
