import ai.gpufacts.gradle.CargoBuild
import ai.gpufacts.gradle.CargoTest
import ai.gpufacts.gradle.CrossTools
import ai.gpufacts.gradle.NativeFiles
import ai.gpufacts.gradle.ReleaseBuild

plugins { id("gpufacts.project") }

val libraries = listOf("gpufacts_jni", "gpufacts_standin", "gpufacts_standin_cupti")

for (kind in listOf("debug", "host")) {
    tasks.register<CargoBuild>(kind) {
        description = "Builds the JNI library, the stand-ins and the binary for this machine."
        optimised = kind == "host"
        artifacts = libraries.map(System::mapLibraryName) + listOf("gpufacts", "gpufacts.exe")
        destination = layout.buildDirectory.dir(kind)
    }
}

tasks.register<ReleaseBuild>("release") {
    description = "Builds the same for each platform of a release."
    artifacts = libraries.flatMap { listOf("lib$it.so", "$it.dll") } + listOf("gpufacts", "gpufacts.exe")
    destination = layout.buildDirectory.dir("release")
}

fun cargo(name: String, vararg arguments: String) = tasks.register<Exec>(name) {
    workingDir = rootDir
    commandLine("cargo", *arguments)
}

val fuzzManifest = "--manifest-path=native/fuzz/Cargo.toml"
val formatFuzz = cargo("formatFuzz", "fmt", fuzzManifest)

cargo("format", "fmt", "--all").configure { dependsOn(formatFuzz) }

tasks.assemble { dependsOn(NativeFiles.folder(project)) }

val checks = listOf(
    cargo("checkFormat", "fmt", "--all", "--check"),
    cargo("checkFuzzFormat", "fmt", fuzzManifest, "--check"),
    cargo("clippy", "clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings"),
    tasks.register<CargoTest>("test"),
)

val checkOtherPlatforms = tasks.register<Exec>("checkOtherPlatforms") {
    description = "Type-checks and lints the code for the platforms that no release covers."
    val targets = listOf("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-linux-android")
    workingDir = rootDir
    commandLine(CrossTools.command(project, "cargo"))
    args("clippy", "--locked", "--workspace", "--target-dir", CrossTools.TARGET_FOLDER)
    args(targets.map { "--target=$it" } + listOf("--", "-D", "warnings"))
    // For Android, this lint fires even on initialisers that are const.
    args("-A", "clippy::missing_const_for_thread_local")
}

val checkFuzzTargets = cargo("checkFuzzTargets", "clippy", fuzzManifest, "--no-default-features")

checkFuzzTargets.configure {
    description = "Type-checks and lints the fuzz targets, which are outside the workspace."
    args("--target-dir", "target", "--", "-D", "warnings")
    // Starting from the workspace's lock file gives the same dependencies, which are checked already.
    val lock = rootDir.resolve("Cargo.lock")
    val copy = file("fuzz/Cargo.lock")
    doFirst { lock.copyTo(copy, overwrite = true) }
}

tasks.check { dependsOn(checks) }

tasks.named("verify") { dependsOn(checkOtherPlatforms, checkFuzzTargets) }
