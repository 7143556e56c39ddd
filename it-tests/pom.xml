<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.shardline</groupId>
    <artifactId>shardline</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>shardline-it-tests</artifactId>
  <description>Tests on real servers, and benchmarks</description>

  <properties>
    <!-- The JVM shares its cores with the servers, and few tests run long enough to repay the C2 compiler. -->
    <it.compilerLevel>1</it.compilerLevel>
    <it.leakDetection>paranoid</it.leakDetection>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.shardline</groupId>
      <artifactId>shardline-distribution</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
    </dependency>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.mybatis</groupId>
      <artifactId>mybatis</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.flywaydb</groupId>
      <artifactId>flyway-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.flywaydb</groupId>
      <artifactId>flyway-mysql</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- What the tools need beyond the package's own libraries. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeGroupIds>io.trino.tpch</includeGroupIds>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- With only the first compiler, the code cache would be 48 MB. -->
          <argLine>-Xmx2g -XX:+UseSerialGC -XX:TieredStopAtLevel=${it.compilerLevel} -XX:ReservedCodeCacheSize=240m -Dfile.encoding=UTF-8</argLine>
          <!-- Many tests mostly wait, for a timeout or a replica. Each JVM has servers of its own. -->
          <forkCount>2</forkCount>
          <!-- A fixed order that ends with short classes, so that neither JVM is left to work alone. -->
          <runOrder>reversealphabetical</runOrder>
          <trimStackTrace>false</trimStackTrace>
          <systemPropertyVariables>
            <shardline.home>${project.basedir}/../distribution/target/shardline</shardline.home>
            <io.netty.leakDetection.level>${it.leakDetection}</io.netty.leakDetection.level>
            <io.netty.leakDetection.acquireAndReleaseOnly>true</io.netty.leakDetection.acquireAndReleaseOnly>
            <!-- A report then says only where the buffer was allocated. With 4 it adds who last retained it. -->
            <io.netty.leakDetection.targetRecords>0</io.netty.leakDetection.targetRecords>
            <io.netty.customResourceLeakDetector>io.shardline.it.harness.LeakRecorder</io.netty.customResourceLeakDetector>
            <org.slf4j.simpleLogger.log.io.shardline>warn</org.slf4j.simpleLogger.log.io.shardline>
            <junit.jupiter.execution.timeout.default>5m</junit.jupiter.execution.timeout.default>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
