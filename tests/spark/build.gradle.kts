import ai.gpufacts.gradle.ReleaseChecks

plugins { id("gpufacts.java") }

description = "The demo, and the plugins' tests on real clusters of Spark 3.5 and 4."

fun spark(name: String, release: Provider<MinimalExternalModuleDependency>) = configurations.create(name) {
    isCanBeConsumed = false
    attributes.attribute(Usage.USAGE_ATTRIBUTE, objects.named(Usage.JAVA_RUNTIME))
    attributes.attribute(
        TargetJvmEnvironment.TARGET_JVM_ENVIRONMENT_ATTRIBUTE,
        objects.named(TargetJvmEnvironment.STANDARD_JVM),
    )
    // 70 MB for a store that is off by default.
    exclude(group = "org.rocksdb")
    dependencies.addLater(release)
}

val spark3 = spark("spark3", libs.spark3)
val spark4 = spark("spark4", libs.spark4)

dependencies {
    api(project(":gpufacts-spark"))
    api(project(":gpufacts-testkit"))
    api(project(":test-support"))
    compileOnly(libs.spark3)
    testCompileOnly(libs.spark3)
}

// YARN runs in a JVM of its own, apart from the Hadoop client that each Spark brings.
val yarn = sourceSets.create("yarn")

dependencies {
    "yarnImplementation"(libs.hadoop.api)
    "yarnImplementation"(libs.hadoop.minicluster)
    "yarnRuntimeOnly"(libs.hadoop.runtime)
    // The mini-cluster uses these without declaring them.
    "yarnRuntimeOnly"("ch.qos.reload4j:reload4j:1.2.22")
    "yarnRuntimeOnly"("javax.xml.bind:jaxb-api:2.3.1")
    "yarnRuntimeOnly"("org.bouncycastle:bcpkix-jdk18on:1.78.1")
}

val staged = listOf("gpufacts", "gpufacts-spark", "gpufacts-testkit")
    .map { ":$it:publishMavenPublicationToStagingRepository" }

val buildExample = tasks.register<Exec>("buildExample") {
    description = "Builds examples/spark as a user would, against the published artifacts."
    dependsOn(staged)
    workingDir = rootDir.resolve("examples/spark")
    val repository = "-Dmaven.repo.local=${rootDir.resolve("build/staging")}"
    commandLine(gradle.gradleHomeDir!!.resolve("bin/gradle"), "--no-daemon", "--quiet", repository, "jar")
}

fun Test.runOn(spark: Configuration) {
    classpath = sourceSets.test.get().runtimeClasspath + spark
    systemProperty("tests.version", version)
    inputs.dir("../event-logs")
}

fun Test.prepareTheGuide() {
    dependsOn(buildExample)
    inputs.files("../../docs/spark.md", fileTree("../../examples") { include("*spark/**/*.java", "*spark/*.py") })
    inputs.dir("src/test/python")
}

tasks.test { runOn(spark3) }

// The guide's three slowest tests take a minute each, so the two releases share them out.
// -PwholeGuide runs each on both.
fun Test.leaveToTheOtherRelease(vararg tests: String) {
    if (!providers.gradleProperty("wholeGuide").isPresent) {
        tests.forEach { filter.excludeTestsMatching("*GuideTest.$it*") }
    }
}

ReleaseChecks.register(project, "releaseTest").configure {
    runOn(spark3)
    leaveToTheOtherRelease("yarn", "aReusedPythonWorker")
    prepareTheGuide()
}

ReleaseChecks.registerForAllTests(project, "testSpark4").configure {
    runOn(spark4)
    leaveToTheOtherRelease("aStandaloneCluster")
    prepareTheGuide()
}

tasks.withType<Test>().matching { it.name != "test" }.configureEach {
    val hadoop = yarn.runtimeClasspath
    inputs.files(hadoop)
    jvmArgumentProviders.add(CommandLineArgumentProvider { listOf("-Dtests.yarn=${hadoop.asPath}") })
}

tasks.register<JavaExec>("demo") {
    description = "Runs the demo."
    classpath = sourceSets.main.get().runtimeClasspath + spark4
    mainClass = "ai.gpufacts.demo.Demo"
}
