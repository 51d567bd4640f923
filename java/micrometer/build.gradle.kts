plugins { id("gpufacts.published") }

description = "Micrometer's meters for every visible GPU, under OpenTelemetry's names."

dependencies {
    api(project(":gpufacts"))
    // An application that has a registry brings its own release of Micrometer.
    compileOnly(libs.micrometer)
    // Micrometer's annotations use these without declaring them.
    compileOnly("com.google.code.findbugs:jsr305:3.0.2")
    testCompileOnly("com.google.code.findbugs:jsr305:3.0.2")
    testImplementation(libs.micrometer.prometheus)
}

tasks.jar { manifest.attributes("Automatic-Module-Name" to "ai.gpufacts.micrometer") }
