{#
    The condition that `model_id` is a model with some setting: of the keys under `models`, those in
    `users`, and with `is_shared` every model that has no key.
#}
{% macro is_one_of_models(model_id, settings, is_shared, users) %}
    {% set exceptions = [] %}
    {% for key in settings.models if (key in users) != is_shared %}
        {% do exceptions.append(dbt_confidence.literal(key)) %}
    {% endfor %}
    {% if not exceptions %} {{ return("true" if is_shared else "false") }} {% endif %}
    {{ return(model_id ~ (" not in (" if is_shared else " in (") ~ exceptions | join(", ") ~ ")") }}
{% endmacro %}
