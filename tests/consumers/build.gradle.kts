import ai.gpufacts.gradle.NativeFiles
import ai.gpufacts.gradle.PublishedLibrary
import ai.gpufacts.gradle.ReleaseChecks

plugins { id("gpufacts.java") }

description = "Tries the manual and the published artifacts as users would, and keeps the record of their API."

dependencies { testImplementation(project(":gpufacts")) }

val jars = PublishedLibrary.jars(project)

fun <T> T.giveJars() where T : Task, T : JavaForkOptions {
    inputs.files(jars)
    systemProperty("tests.jars", jars.asPath)
    systemProperty("tests.version", version)
}

tasks.withType<Test>().configureEach { giveJars() }

val manual = fileTree(rootDir) {
    include("README.md", "CHANGELOG.md", "docs/**", "examples/**", "tests/reports/**")
    exclude("**/build/**", "**/target/**")
}

tasks.test { inputs.files("public-api.txt", manual) }

ReleaseChecks.register(project, "releaseTest").configure {
    dependsOn(PublishedLibrary.projects(project).map { "$it:publishMavenPublicationToStagingRepository" })
    inputs.files(manual)
    systemProperty("tests.gradle", gradle.gradleHomeDir!!.resolve("bin/gradle"))
    exclude("**/FreshCloneTest*")
}

ReleaseChecks.register(project, "freshClone").configure {
    description = "Clones the project, then builds, installs and publishes it. Takes minutes."
    include("**/FreshCloneTest*")
    outputs.upToDateWhen { false }
}

tasks.register<JavaExec>("recordApi") {
    description = "Adds what has become public to public-api.txt."
    giveJars()
    NativeFiles.giveTo(this, this)
    classpath = sourceSets.test.get().runtimeClasspath
    mainClass = "ai.gpufacts.api.ApiRecord"
}
