import ai.gpufacts.gradle.NativeFiles

plugins { id("gpufacts.java") }

description = "JMH and cold-start benchmarks. Not published."

// Spark has a configuration of its own, so that the GPU bundle, which takes the runtime class path, does not carry it.
val spark = configurations.create("spark") {
    isCanBeConsumed = false
    attributes.addAllLater(configurations.runtimeClasspath.get().attributes)
    exclude(group = "org.rocksdb")
}

dependencies {
    implementation(project(":gpufacts"))
    implementation(project(":test-support"))
    implementation(libs.jmh)
    compileOnly(project(":spark-tests"))
    compileOnly(libs.spark3)
    spark(project(":spark-tests"))
    spark(libs.spark3)
    annotationProcessor(libs.jmh.generator)
}

tasks.register<JavaExec>("run") {
    classpath = files(tasks.jar, configurations.runtimeClasspath, spark)
    mainClass = "ai.gpufacts.bench.Main"
    args(providers.gradleProperty("benchmarks").getOrElse("").split(" ").filter { it.isNotEmpty() })
    NativeFiles.giveTo(this, this)
}
