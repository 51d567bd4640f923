import ai.gpufacts.gradle.NativeFiles
import ai.gpufacts.gradle.ReleaseChecks

plugins { id("gpufacts.published") }

description = "Simulated GPUs for gpufacts, and JUnit 5 extensions."

dependencies {
    api(project(":gpufacts"))
    // The property needs no JUnit, and users of the annotation bring their own release of it.
    compileOnly(libs.junit.api)
    compileOnly(libs.junit.launcher)
    testImplementation(libs.junit.launcher)
}

tasks.processResources {
    from(rootProject.file("native/model/data")) {
        include("capabilities.txt", "cards.txt", "drivers.txt", "last-branches.txt")
        into("ai/gpufacts/testkit/internal")
    }
}

tasks.jar {
    NativeFiles.pack(this, "gpufacts_standin")
    manifest.attributes("Automatic-Module-Name" to "ai.gpufacts.testkit")
}

ReleaseChecks.register(project, "releaseTest")

tasks.withType<Test>().configureEach {
    // The tests run against the jar, as users do.
    classpath = files(tasks.jar) + (sourceSets.test.get().runtimeClasspath - sourceSets.main.get().output)
    // Static inner classes hold tests that fail on purpose, which the real tests run.
    exclude("**/*$*")
}
