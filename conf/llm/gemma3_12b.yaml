# It fits one H100. Accept its licence on the Hub, and set HF_TOKEN.
model: google/gemma-3-12b-it
