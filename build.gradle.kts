import ai.gpufacts.gradle.NativeFiles
import ai.gpufacts.gradle.PublishedLibrary

plugins {
    id("gpufacts.project")
    checkstyle
}

val formatter = configurations.create("formatter") {
    attributes.attribute(Usage.USAGE_ATTRIBUTE, objects.named(Usage.JAVA_RUNTIME))
    attributes.attribute(
        TargetJvmEnvironment.TARGET_JVM_ENVIRONMENT_ATTRIBUTE,
        objects.named(TargetJvmEnvironment.STANDARD_JVM),
    )
}

dependencies { formatter(libs.google.java.format) }

checkstyle { toolVersion = libs.versions.checkstyle.get() }

fun sources(vararg patterns: String) = fileTree(rootDir) {
    include(*patterns)
    exclude("**/build/**", "**/target/**", ".tools/**")
}

// The linters run from here, so that they also reach the build logic and the examples.
val javaSources = sources("java/**/*.java", "tests/**/*.java", "gradle/**/*.java", "examples/**/*.java")

fun JavaExec.runFormatter(vararg flags: String) {
    val files = javaSources
    classpath = formatter
    mainClass = "com.google.googlejavaformat.java.Main"
    jvmArgs(
        listOf("api", "code", "file", "parser", "tree", "util")
            .map { "--add-exports=jdk.compiler/com.sun.tools.javac.$it=ALL-UNNAMED" },
    )
    // One pass over the sources is over before the optimising compiler would pay for itself.
    jvmArgs("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
    args(*flags)
    argumentProviders.add(CommandLineArgumentProvider { files.map { it.path } })
}

tasks.register<JavaExec>("format") {
    description = "Formats all Rust and Java."
    dependsOn(":native:format")
    runFormatter("--replace")
}

val checkJavaFormat = tasks.register<JavaExec>("checkJavaFormat") {
    description = "Lists the Java files that `./dev format` would change."
    runFormatter("--dry-run", "--set-exit-if-changed")
}

val checkstyleAll = tasks.register<Checkstyle>("checkstyle") {
    source = javaSources
    // Checkstyle cannot parse a module's descriptor.
    exclude("**/module-info.java")
    classpath = files()
    configFile = file("gradle/lint/checkstyle.xml")
    reports.html.required = false
}

val shellcheck = tasks.register<Exec>("shellcheck") {
    val scripts = sources("dev", ".ci/run", "**/*.sh")
    // The scripts need bash, so nobody changes them on Windows.
    enabled = File.separatorChar == '/'
    // Through env, since Gradle would search the PATH that its daemon started with.
    commandLine("env", "shellcheck")
    argumentProviders.add(CommandLineArgumentProvider { scripts.map { it.path } })
}

tasks.check { dependsOn(checkJavaFormat, checkstyleAll, shellcheck) }

// These come from PyPI, which `./dev test` does not need.
val pythonLinters = mapOf(
    "ruff" to "ruff check --no-cache",
    "ruffFormat" to "ruff format --no-cache --check",
    "mypy" to "mypy",
).map { (name, command) ->
    tasks.register<Exec>(name) {
        environment("PYTHONPATH", file(".tools/python-linters"))
        commandLine(".tools/python-linters/bin/$command".split(" "))
    }
}

tasks.named("verify") { dependsOn(pythonLinters) }

fun Sync.leaveJarsIn(folder: String) {
    val suffix = "-$version.jar"
    rename { it.replace(suffix, ".jar") }
    into(layout.buildDirectory.dir(folder))
}

tasks.register<Sync>("dist") {
    description = "Leaves the jars and the binaries in build/dist."
    from(PublishedLibrary.jars(project))
    from(NativeFiles.binaryFolders(project)) { include("gpufacts", "gpufacts.exe") }
    leaveJarsIn("dist")
}

tasks.register<Sync>("runnable") {
    description = "Leaves the main jar in build/run, so that `./dev run` never replaces a release."
    from(files("java/core/build/libs/gpufacts-$version.jar").builtBy(":gpufacts:jar"))
    leaveJarsIn("run")
}
