plugins { application }

repositories {
    mavenLocal()
    mavenCentral()
}

dependencies {
    implementation("ai.gpufacts:gpufacts:0.2.0")

    testImplementation("ai.gpufacts:gpufacts-testkit:0.2.0")
    testImplementation("org.junit.jupiter:junit-jupiter:5.14.5")
    testRuntimeOnly("org.junit.platform:junit-platform-launcher:1.14.5")
}

tasks.test { useJUnitPlatform() }

application { mainClass = "example.Precision" }
