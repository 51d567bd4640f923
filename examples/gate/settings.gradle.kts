rootProject.name = "gate"
