"""What every other package uses: errors, limits, devices, files and presets."""
