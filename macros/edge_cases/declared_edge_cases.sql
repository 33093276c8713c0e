{#
    Every edge case, with its `severity`. One that a feature's value can show also has:

    rule, accepts   Its name among a feature's rules, and what that takes, as in `declared_settings`
    parameters      Names for the parts of the rule's value. A single number goes by the rule's name
    needs_training  Whether it reads `mean` and `deviation` of the training cases, or `is_unseen`
    condition       SQL on those and on the value, which is a `number` or a `category`
    sentence        What a reviewer reads, as for `sentence`
#}
{% macro declared_edge_cases() %}
    {{ return({
        "invalid_input": {"severity": "high"},
        "missing_features": {"severity": "high"},
        "out_of_distribution": {
            "severity": "high",
            "rule": "max_z",
            "accepts": {"above": 0, "to": 1e300},
            "needs_training": true,
            "condition": "abs({number} - {mean}) > {max_z} * {deviation} + 1e-12 * abs({mean})",
            "sentence": "{feature} is {number:4}, far from the training mean of {mean:2} (standard deviation {deviation:2})",
        },
        "extreme_value": {
            "severity": "medium",
            "rule": "normal_range",
            "accepts": {"shape": "range"},
            "parameters": ["low", "high"],
            "condition": "{number} not between {low} and {high}",
            "sentence": "{feature} is {number:4}, outside its normal range of {low:4} to {high:4}",
        },
        "limited_history": {
            "severity": "medium",
            "rule": "min_history",
            "accepts": {"from": -1e300, "to": 1e300},
            "condition": "{number} < {min_history}",
            "sentence": "{feature} is {number:4}, under the minimum history of {min_history:4}",
        },
        "novel_pattern": {
            "severity": "medium",
            "needs_training": true,
            "condition": "{is_unseen}",
            "sentence": '{feature} is "{category}", which training never saw',
        },
    }) }}
{% endmacro %}
