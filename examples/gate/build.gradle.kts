plugins { java }

repositories {
    mavenLocal()
    mavenCentral()
}

val gpufacts = configurations.create("gpufacts")

dependencies {
    // JCuda's POM names its natives by Maven's profiles, which Gradle does not follow.
    implementation("org.jcuda:jcuda:12.0.0") { isTransitive = false }
    runtimeOnly("org.jcuda:jcuda-natives:12.0.0:linux-x86_64")

    gpufacts("ai.gpufacts:gpufacts:0.2.0")
}

// The program never loads JCuda's binding for NVRTC, so the image need not have NVRTC.
val gate = tasks.register<JavaExec>("gate") {
    dependsOn(tasks.jar)
    classpath = gpufacts
    args("check", files(tasks.jar, configurations.runtimeClasspath).asPath, "--ignore", "*JNvrtc*")
    args("--root", "${project.property("image")}", "--from", "${project.property("fleet")}/h100.json")
}

tasks.check { dependsOn(gate) }
