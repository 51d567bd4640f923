import ai.gpufacts.gradle.GenerateFacts
import ai.gpufacts.gradle.NativeFiles
import ai.gpufacts.gradle.ReleaseChecks
import ai.gpufacts.gradle.StoreEntries

plugins { id("gpufacts.published") }

description = "Tells JVM code which GPU it runs on, what it can run, and why CUDA doesn't work."

val commandLine = "ai.gpufacts.internal.CommandLine"

val generateFacts = tasks.register<GenerateFacts>("generateFacts") {
    libraryVersion = version.toString()
    capabilities = layout.settingsDirectory.file("native/model/data/capabilities.txt")
    destination = layout.buildDirectory.dir("generated/facts")
}

sourceSets.main { java.srcDir(generateFacts) }

// The descriptor is compiled apart, and goes where only Java 9 and later look.
val moduleSource = fileTree("src/main/module")
val compileModule = tasks.register<JavaCompile>("compileModule") {
    val classes = tasks.compileJava.flatMap { it.destinationDirectory }
    source = moduleSource
    classpath = files()
    inputs.dir(classes)
    options.release = 9
    options.javaModuleMainClass = commandLine
    options.javaModuleVersion = version.toString()
    options.compilerArgumentProviders.add(
        CommandLineArgumentProvider { listOf("--patch-module", "ai.gpufacts=${classes.get()}") },
    )
    destinationDirectory = layout.buildDirectory.dir("classes/module")
}

tasks.sourcesJar { from(moduleSource) }

tasks.jar {
    from(compileModule.flatMap { it.destinationDirectory }) { into("META-INF/versions/9") }
    NativeFiles.pack(this, "gpufacts_jni")
    manifest.attributes(
        "Main-Class" to commandLine,
        "Multi-Release" to true,
        "Enable-Native-Access" to "ALL-UNNAMED",
        "Implementation-Version" to version,
    )
    // What the first answer reads. Inflating the library alone would double the loader's time, and
    // the jar has room to spare one CPU that.
    doLast(
        StoreEntries(
            "META-INF/MANIFEST.MF",
            ".*/linux-x86_64/.*",
            ".*/(Cuda|CudaNatives|CudaException|CurrentCapability).class",
            ".*/(NativeLibrary.*|BundledLibrary|Platform|PrivateFolder).class",
        ),
    )
}

ReleaseChecks.register(project, "releaseTest")

tasks.withType<Test>().configureEach {
    // The tests run against the jar, as users do.
    classpath = files(tasks.jar) + (sourceSets.test.get().runtimeClasspath - sourceSets.main.get().output)
    // A test mostly waits for one child JVM, which keeps one core busy.
    maxParallelForks = Runtime.getRuntime().availableProcessors()
}
